"""Describes Python to the resolver. `handlers.py` is the index to its walker."""

import re
from pathlib import Path

from extractors.language import Language
from extractors.languages.python.decisions import DECISIONS
from extractors.languages.python.handlers import HANDLERS
from extractors.languages.python.layout import PythonLayout
from extractors.languages.python.manifests import read_manifest
from extractors.languages.python.standard import BUILTINS
from extractors.languages.python.walker import PythonWalker

_SUITE = "(unit|integration|functional|acceptance|e2e)"  # `lab_tests/` is more likely a part of the product
_TEST_PATH = re.compile(
    rf"(^|/)((tests|tests[_-]{_SUITE}|{_SUITE}[_-]tests)/|test_[^/]*$|[^/]*_tests?\.py$|tests?\.py$|conftest\.py$)|^test/"
)

LANGUAGE = Language(
    name="python",
    walker=PythonWalker,
    handlers=HANDLERS,
    decisions=DECISIONS,
    layout=PythonLayout,
    is_test=lambda path: bool(_TEST_PATH.search(path)),
    stubs=Path(__file__).with_name("stubs"),
    read_manifest=read_manifest,
    prelude=("builtins",),
    builtins=BUILTINS,
    wildcard_hides="_",
    bare_bases=frozenset({"typing.Generic", "typing.Protocol", "abc.ABC"}),
    root_class="object",
    free_type_variables=True,
    constructors=("__init__", "__new__"),
    calls_construct=True,
    call_member="__call__",
    index_member="__getitem__",
    get_member="__get__",
    string="str",
    tuple_type="tuple",
    nulls=frozenset({"None"}),
)
