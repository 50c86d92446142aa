"""Describes C# to the resolver. `handlers.py` is the index to its walker."""

from pathlib import Path

from extractors.language import Language
from extractors.languages.csharp.decisions import DECISIONS
from extractors.languages.csharp.handlers import HANDLERS
from extractors.languages.csharp.layout import CSharpLayout, is_test
from extractors.languages.csharp.msbuild import read_manifest
from extractors.languages.csharp.walker import CSharpWalker

_REAL = ("Single", "Double", "Decimal")
_BOXED = ("IComparable", "IConvertible", "IEquatable", "IFormattable", "ISpanFormattable", "ValueType", "JToken")
# A constant `int` also fits the narrower types, and the facts do not say which expressions are constant.
_WIDER = {
    "SByte": ("Int16", "Int32", "Int64", *_REAL),
    "Byte": ("Int16", "UInt16", "Int32", "UInt32", "Int64", "UInt64", *_REAL),
    "Int16": ("Int32", "Int64", *_REAL),
    "UInt16": ("Int32", "UInt32", "Int64", "UInt64", *_REAL),
    "Char": ("UInt16", "Int32", "UInt32", "Int64", "UInt64", *_REAL),
    "Int32": ("Int64", *_REAL, "Index", "BigInteger", "Int16", "Byte", "UInt16", "UInt32", "UInt64"),
    "UInt32": ("Int64", "UInt64", *_REAL),
    "Int64": _REAL,
    "UInt64": _REAL,
    "Single": ("Double",),
    "Double": (),
    "Decimal": (),
    "Boolean": (),
}
_TAKE_STRINGS = ("ReadOnlySpan", "FormattableString", "PathString", "StringValues", "StringSegment", "XName", *_BOXED)

LANGUAGE = Language(
    name="csharp",
    walker=CSharpWalker,
    handlers=HANDLERS,
    decisions=DECISIONS,
    layout=CSharpLayout,
    is_test=is_test,
    stubs=Path(__file__).with_name("stubs"),
    read_manifest=read_manifest,
    prelude=("System", "System.Collections.Generic", "System.Threading.Tasks", ""),
    implicit_self=True,
    outer_namespaces=True,
    bare_bases=frozenset({"IEquatable", "IComparable", "ICloneable"}),
    root_class="Object",
    overloads=True,
    generics_fit_exactly=True,
    conversions={name: (*wider, *_BOXED) for name, wider in _WIDER.items()} | {"String": _TAKE_STRINGS},
    target_typed=frozenset({"null", "CollectionExpression"}),
    call_member="Invoke",
    index_member="this[]",
    string="String",
    array="Array",
    future="Task",
    void="Void",
    nulls=frozenset({"null"}),
)
