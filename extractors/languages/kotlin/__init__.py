"""Describes Kotlin to the resolver. `handlers.py` is the index to its walker.

Kotlin's files join Java's program. So its built-in types are written as the Java types that they compile to: the walker
turns `Int` into `int`, and the stubs make `List` an alias of `java.util.List`.
"""

from dataclasses import replace
from pathlib import Path

from extractors.languages import java
from extractors.languages.kotlin.decisions import DECISIONS
from extractors.languages.kotlin.handlers import HANDLERS
from extractors.languages.kotlin.respell import misread, respell
from extractors.languages.kotlin.types import PRIMITIVES
from extractors.languages.kotlin.walker import KotlinWalker

_COLLECTIONS = ("Iterable", "Iterator", "Collection", "List", "Set", "Map")
_PACKAGES = ("annotation", "collections", "comparisons", "io", "jvm", "ranges", "sequences", "text")

LANGUAGE = replace(
    java.LANGUAGE,
    name="kotlin",
    walker=KotlinWalker,
    handlers=HANDLERS,
    decisions=DECISIONS,
    respell=respell,
    misread=misread,
    stubs=Path(__file__).with_name("stubs"),
    prelude=("kotlin", *(f"kotlin.{name}" for name in _PACKAGES), "java.lang", ""),
    implicit_receivers=True,
    objects_are_types=True,
    accessors=True,
    joins_types=True,
    spellings={
        **PRIMITIVES,
        **{f"{name}Array": f"{primitive}[]" for name, primitive in PRIMITIVES.items()},
        **{f"Mutable{name}": name for name in _COLLECTIONS},
        "Any": "Object",
    },
    variadic_last=False,
    widens=False,
    calls_construct=True,
    call_member="invoke",
)
