"""Describes TypeScript and JavaScript to the resolver, as one language. `handlers.py` is the index to its walker."""

import re
from pathlib import Path

from extractors.language import Language
from extractors.languages.typescript.annotations import CALL_SIGNATURE, INDEX_SIGNATURE
from extractors.languages.typescript.decisions import DECISIONS
from extractors.languages.typescript.handlers import HANDLERS
from extractors.languages.typescript.layout import TypeScriptLayout
from extractors.languages.typescript.manifests import read_manifest
from extractors.languages.typescript.modules import DEFAULT
from extractors.languages.typescript.spelling import misread, respell
from extractors.languages.typescript.walker import TypeScriptWalker

_TEST_PATH = re.compile(r"(^|/)(tests?|__tests__|__mocks__|e2e|cypress)/|^spec/|(^|[/._-])(test|spec)\.\w+$|\.cy\.\w+$")

LANGUAGE = Language(
    name="typescript",
    walker=TypeScriptWalker,
    handlers=HANDLERS,
    decisions=DECISIONS,
    layout=TypeScriptLayout,
    is_test=lambda path: bool(_TEST_PATH.search(path)),
    stubs=Path(__file__).with_name("stubs"),
    read_manifest=read_manifest,
    respell=respell,
    misread=misread,
    prelude=("",),
    explicit_exports=True,
    module_value=DEFAULT,
    separate_statics=True,
    constructors=("constructor",),
    calls_construct=True,
    conversions={"String": (), "Number": (), "Boolean": ()},
    call_member=CALL_SIGNATURE,
    index_member=INDEX_SIGNATURE,
    delegate_member="[unwrapped]",
    string="String",
    tuple_type="Array",
    future="Promise",
    nulls=frozenset({"null"}),
)
