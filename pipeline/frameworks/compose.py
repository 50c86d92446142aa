"""Jetpack Compose, in which a composable function renders those that it calls."""

from pipeline.frameworks.machinery.annotations import marked
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.frameworks.machinery.types import declared_type
from pipeline.resolve.values import type_name


def _find(scan: Scan) -> None:
    code = scan.code
    for function in (site.enclosing for site in marked(scan, "Composable")):
        if type_name(declared_type(code, function)) == "void" or function.definition.name[:1].isupper():
            for site in code.callers(function):  # one with a result, such as `rememberCart`, shows nothing
                scan.findings.link(site, function, "renders")
    for site in marked(scan, "Preview PreviewLightDark PreviewScreenSizes PreviewFontScale PreviewDynamicColors"):
        scan.findings.entry_point(site.enclosing, "convention")


FRAMEWORK = Framework(packages="androidx.compose. org.jetbrains.compose.", find=_find)
