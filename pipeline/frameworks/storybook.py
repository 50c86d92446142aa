"""Storybook, which loads each export of a file of stories."""

import re

from pipeline.frameworks.machinery.exports import exported_code
from pipeline.frameworks.machinery.framework import Framework, Scan

_LOADED = re.compile(r"\.stor(?:y|ies)\.[cm]?[jt]sx?$|(?:^|/)\.storybook/(?:main|preview|manager)\.\w+$")


def _find(scan: Scan) -> None:
    for unit in (unit for path, unit in scan.code.units.items() if _LOADED.search(path)):
        for symbol in exported_code(scan.flow, unit):
            scan.findings.entry_point(symbol, "page")


# A file of stories need not import Storybook.
FRAMEWORK = Framework(find=_find)
