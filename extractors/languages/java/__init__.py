"""Describes Java to the resolver. `handlers.py` is the index to its walker."""

import re
from pathlib import Path

from extractors.language import Language
from extractors.languages.java.classpaths import read_manifest
from extractors.languages.java.decisions import DECISIONS
from extractors.languages.java.handlers import HANDLERS
from extractors.languages.java.layout import JavaLayout
from extractors.languages.java.types import ARRAY
from extractors.languages.java.walker import JavaWalker

_SOURCE_SET = re.compile(r"(?:^|/)src/(main|\w+Main|test\w*|it|\w+Tests?)/")
_TEST_PATH = re.compile(r"(^|/)(tests?|javatests)/|(Tests?|TestCase|[a-z]IT)\.(java|kts?)$")

_BOXES = {
    "boolean": "Boolean",
    "char": "Character",
    "byte": "Byte",
    "short": "Short",
    "int": "Integer",
    "long": "Long",
    "float": "Float",
    "double": "Double",
}
_WIDENING = ("byte", "short", "int", "long", "float", "double")


def _is_test(path: str) -> bool:
    """Whether a path is test code: by its Maven or Gradle source set if it has one, and otherwise by its names."""
    if source_set := _SOURCE_SET.search(path):
        return not source_set[1].endswith(("main", "Main"))
    return bool(_TEST_PATH.search(path))


def _conversions() -> dict[str, tuple[str, ...]]:
    """The types that accept each built-in type, best first: widening before boxing, reference types before unboxing."""
    table: dict[str, tuple[str, ...]] = {
        "String": ("CharSequence", "Comparable", "Serializable"),
        ARRAY: ("Cloneable", "Serializable"),
        "Class": ("Type", "GenericDeclaration", "AnnotatedElement", "Serializable"),
        "StringBuilder": ("CharSequence", "Appendable", "Comparable", "Serializable"),
        "UUID": ("Comparable", "Serializable"),
        "URI": ("Comparable", "Serializable"),
        "URL": ("Serializable",),
        "Locale": ("Cloneable", "Serializable"),
        "Optional": (),
    }
    for primitive, box in _BOXES.items():
        like = "short" if primitive == "char" else primitive
        wider = _WIDENING[_WIDENING.index(like) + 1 :] if like in _WIDENING else ()
        above = ("Number",) * (primitive in _WIDENING) + ("Comparable", "Serializable")
        table[primitive] = (*wider, box, *above)
        table[box] = (*above, "Object", primitive, *wider)
    return table


LANGUAGE = Language(
    name="java",
    walker=JavaWalker,
    handlers=HANDLERS,
    decisions=DECISIONS,
    layout=JavaLayout,
    is_test=_is_test,
    stubs=Path(__file__).with_name("stubs"),
    read_manifest=read_manifest,
    prelude=("java.lang", ""),
    implicit_self=True,
    root_class="Object",
    separate_fields=True,
    overloads=True,
    variadic_last=True,
    functional_interfaces=True,
    conversions=_conversions(),
    not_nullable=frozenset(_BOXES),
    index_member="item",
    string="String",
    array=ARRAY,
    void="void",
    nulls=frozenset({"null"}),
)
