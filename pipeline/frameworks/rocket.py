"""Rocket's routes."""

from pipeline.frameworks.machinery.framework import Framework
from pipeline.frameworks.machinery.path_syntax import PathSyntax, nested, parameters
from pipeline.frameworks.machinery.routers.api import RouterApi
from pipeline.frameworks.machinery.routers.declarations import VERBS, Maker, Mount


def _without_query(pattern: str) -> tuple[None, str]:
    """A pattern may go on with `?` and the parameters of its query."""
    return None, pattern.partition("?")[0]


SYNTAX = PathSyntax("rocket", parameters(r"<(?P<name>\w+)(?:\.\.)?>"), nested)
ROUTERS = RouterApi(
    syntax=SYNTAX,
    types=r"rocket\.Rocket",
    makers=[Maker(r"rocket\.(Rocket\.)?(build|custom|ignite)")],
    methods=[Mount("mount", child="1", prefix="0")],
    chains="*",
    attributes=rf"(rocket\.)?({VERBS.replace(' ', '|')}|route)",  # `#[macro_use]` brings them in without their crate
    split=_without_query,
)

FRAMEWORK = Framework(packages="rocket", declarations=[ROUTERS])
