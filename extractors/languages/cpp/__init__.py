"""Describes C++ to the resolver. `handlers.py` is the index to its walker, which reads C too."""

from pathlib import Path

from extractors.language import Language
from extractors.languages.cpp import standard
from extractors.languages.cpp.compile_commands import read_manifest
from extractors.languages.cpp.decisions import DECISIONS
from extractors.languages.cpp.expressions import BRACES
from extractors.languages.cpp.handlers import HANDLERS
from extractors.languages.cpp.layout import CppLayout, is_test
from extractors.languages.cpp.preprocessing import preprocess
from extractors.languages.cpp.walker import ARROW, POINTER, CppWalker

LANGUAGE = Language(
    name="cpp",
    walker=CppWalker,
    handlers=HANDLERS,
    decisions=DECISIONS,
    layout=CppLayout,
    is_test=is_test,
    stubs=Path(__file__).with_name("stubs"),
    read_manifest=read_manifest,
    preprocess=lambda source: preprocess(source, False).text,
    includes_text=True,
    prelude=("std",),
    builtins=standard.FUNCTIONS,
    implicit_self=True,
    ancestry="breadth",
    declares_virtual=True,
    overloads=True,
    conversions=standard.PROMOTIONS,
    target_typed=frozenset({BRACES}),
    call_member="operator()",
    index_member="operator[]",
    arrow_member=ARROW,
    pointer=POINTER,
    nulls=frozenset({"nullptr"}),
)
