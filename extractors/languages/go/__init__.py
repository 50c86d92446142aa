"""Describes Go to the resolver. `handlers.py` is the index to its walker."""

from pathlib import Path

from extractors.language import Language
from extractors.languages.go.decisions import DECISIONS
from extractors.languages.go.handlers import HANDLERS
from extractors.languages.go.layout import GoLayout
from extractors.languages.go.modules import read_manifest
from extractors.languages.go.spelling import respell
from extractors.languages.go.types import CALL, CHANNEL, ITEM, PREDECLARED_TYPES, UNDERLYING
from extractors.languages.go.walker import GoWalker

_FUNCTIONS = "cap clear close complex copy delete imag len make new panic print println real recover"

LANGUAGE = Language(
    name="go",
    walker=GoWalker,
    handlers=HANDLERS,
    decisions=DECISIONS,
    layout=GoLayout,
    is_test=lambda path: path.endswith("_test.go") or "/testdata/" in f"/{path}",
    stubs=Path(__file__).with_name("stubs"),
    read_manifest=read_manifest,
    respell=respell,
    prelude=("builtin",),
    builtins=PREDECLARED_TYPES | frozenset(_FUNCTIONS.split()),
    ancestry="breadth",
    bare_bases=frozenset({"builtin.any", "builtin.comparable"}),
    structural=True,
    calls_convert=True,
    multiple_results=True,
    call_member=CALL,
    index_member=ITEM,
    delegate_member=UNDERLYING,
    channel=CHANNEL,
)
