"""Reads from a source file's name the little that may change its facts. The fact cache has it in its keys."""

import re
from typing import NamedTuple

_INDEX_FILE = re.compile(r"__init__\.py|index\.[cm]?[jt]s")


class NameHints(NamedTuple):
    is_minified: bool
    is_index: bool  # it may re-export the other files of its folder
    is_script: bool  # JavaScript or TypeScript that holds more than declarations
    class_name: str  # the whole name of a Kotlin file, after which Java names its top-level definitions


def name_hints(name: str) -> NameHints:
    return NameHints(
        name.endswith((".min.js", ".min.mjs")),
        _INDEX_FILE.fullmatch(name) is not None,
        name.endswith((".ts", ".tsx", ".js", ".mjs")) and not name.endswith(".d.ts"),
        name if name.lower().endswith((".kt", ".kts")) else "",
    )
