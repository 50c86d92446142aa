"""Django's settings: the code that they name by its dotted path, and the code that reads them."""

import re
from collections import defaultdict

from extractors.facts import VARIABLE_KINDS, Role
from pipeline.dataflow.code import Site
from pipeline.dataflow.terms import Term
from pipeline.frameworks.django.paths import SYNTAX
from pipeline.frameworks.machinery.conventions import run_members
from pipeline.frameworks.machinery.dotted_paths import definition_at
from pipeline.frameworks.machinery.framework import Scan
from pipeline.resolve.program import Symbol, Unit

_SIGNS = frozenset({"INSTALLED_APPS", "MIDDLEWARE", "ROOT_URLCONF", "SECRET_KEY"})
_SETTINGS_PATH = re.compile(r"(^|/)(\w+_)?settings(_\w+)?(\.py$|/)")
# What these settings name does not run for every request.
_APART = re.compile(
    r"INSTALLED_APPS|\w*_APPS|LOGGING\w*|CELERY\w*|TEST_\w+"
    r"|\w*(EMAIL|MAILER|STORAGE|VALIDATOR)\w*|[WA]SGI_\w+"
)
_HOOKS = (
    r"__a?call__|process_\w+|a?authenticate\w*|a?get_user|has_\w+|allow_\w+|db_for_\w+|validate|get_help_text"
    r"|send_messages"
)


def link_settings(scan: Scan) -> None:
    units = [
        unit
        for path, unit in scan.code.units.items()
        if not _SIGNS.isdisjoint(unit.module.names) or (_SETTINGS_PATH.search(path) and "/test_" not in f"/{path}")
    ]
    settings: dict[str, list[Symbol]] = defaultdict(list)
    for unit in units:
        variables = [one for one in unit.symbols if one.kind in VARIABLE_KINDS and one.definition.name.isupper()]
        for variable in variables:
            settings[variable.definition.name].append(variable)
        _link_named(scan, unit, variables)
    for site in scan.code.named(settings, Role.READ) if scan.code.mentions("django.conf") else ():
        for name in scan.flow.external_names(Term.at(site)):
            for variable in settings.get(name.removeprefix("django.conf.settings."), ()):
                scan.findings.link(site, variable, "references")


def _link_named(scan: Scan, unit: Unit, variables: list[Symbol]) -> None:
    for site in scan.code.sites(unit, Role.NAMED):
        named = scan.flow.definition(Term.at(site))
        for text in scan.flow.constants(Term.at(site)):  # a path that is too short to be taken for one elsewhere
            if named := definition_at(scan.code.evaluator, unit, text):
                scan.findings.link(site, named, "references")
        if named is None:
            continue
        scan.findings.entry_point(named, "setting")
        if named.kind == "class":
            run_members(scan, named, _HOOKS, "hook")
        setting = _setting_at(site, variables)
        if named.kind not in VARIABLE_KINDS and not _APART.fullmatch(setting):
            scan.routes.use(SYNTAX, named, site)
        if setting == "AUTHENTICATION_BACKENDS":
            for call in scan.code.matching(r"django\.(contrib\.auth\.a?authenticate|test\..*[cC]lient\.a?login)"):
                scan.findings.link(call, named, "runs")


def _setting_at(site: Site, variables: list[Symbol]) -> str:
    """The name of the setting whose first assignment holds the site, if there is one."""
    around = (one.definition for one in variables if one.definition.start_line <= site.line <= one.definition.end_line)
    return next((definition.name for definition in around), "")
