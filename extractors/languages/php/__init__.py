"""Describes PHP to the resolver. `handlers.py` is the index to its walker."""

import re
from pathlib import Path

from extractors.language import Language
from extractors.languages.php.decisions import DECISIONS
from extractors.languages.php.handlers import HANDLERS
from extractors.languages.php.layout import PhpLayout, read_manifest
from extractors.languages.php.lexer import without_data
from extractors.languages.php.walker import LIST, PhpWalker

# A folder `Test` or a file `UserTest.php` is often a part of the product, so the walker marks the test classes there.
_TEST_PATH = re.compile(r"(^|/)(tests?|Tests|spec|features/bootstrap)/")

# Interfaces that a class can name without gaining a method that it does not declare.
_BARE_BASES = "ArrayAccess Countable Iterator IteratorAggregate JsonSerializable Serializable Stringable Traversable"

LANGUAGE = Language(
    name="php",
    walker=PhpWalker,
    handlers=HANDLERS,
    decisions=DECISIONS,
    layout=PhpLayout,
    is_test=lambda path: bool(_TEST_PATH.search(path)),
    stubs=Path(__file__).with_name("stubs"),
    read_manifest=read_manifest,
    preprocess=without_data,
    prelude=("",),
    ignores_case=True,
    mixin_kind="trait",
    bare_bases=frozenset(_BARE_BASES.split()),
    constructors=("__construct",),
    call_member="__invoke",
    index_member="offsetGet",
    delegate_member="__forwards_to__",
    tuple_type=LIST,
    nulls=frozenset({"null"}),
)
