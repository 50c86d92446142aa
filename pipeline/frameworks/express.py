"""Express's routes."""

from pipeline.frameworks.machinery.framework import Framework
from pipeline.frameworks.machinery.path_regexes import HOLE
from pipeline.frameworks.machinery.path_syntax import IN_PARENTHESES, PathSyntax, grouped
from pipeline.frameworks.machinery.route_table import ANY
from pipeline.frameworks.machinery.routers.api import RouterApi
from pipeline.frameworks.machinery.routers.declarations import VERBS, Endpoint, Group, Maker, Middleware, Mount

# The paths of versions 4 and 5, which other frameworks use too.
express_paths = grouped(
    rf"""(?P<kept>{HOLE}|\\.|\[[^\[\]]*\]|\(\?:)|(?P<colon>::)|(?P<wildcard>\(\.\*\)|\.\*(?![\w"])|\*(?![\w"]))"""
    rf"""|(?::|(?<!\w)\*)(?:"(?P<quoted>[^"]+)"|(?P<name>[\w$]+))(?:{IN_PARENTHESES})?[*+]?|(?P<group>[{{}}])|[*.$]"""
)


SYNTAX = PathSyntax("express", express_paths)
ROUTERS = RouterApi(
    syntax=SYNTAX,
    types=r"express(-serve-static-core)?\.(Express|Application|I?Router)",
    makers=[Maker(r"express(\.Router)?|express-promise-router")],
    methods=[
        Endpoint(VERBS),
        Endpoint("all", default=ANY),
        Group("route", is_path=True),
        Mount("use", child="0:", prefix="0"),
    ],
    middleware=[Middleware("use", path="0"), Middleware("param", functions="1")],
    chains="*",
    handler_makers="bind",
)

FRAMEWORK = Framework(packages="express", declarations=[ROUTERS])
