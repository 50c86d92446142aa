"""Describes Swift to the resolver. `handlers.py` is the index to its walker."""

from pathlib import Path

from extractors.language import Language
from extractors.languages.swift.decisions import DECISIONS
from extractors.languages.swift.handlers import HANDLERS
from extractors.languages.swift.layout import PRELUDE, SwiftLayout, is_test
from extractors.languages.swift.manifests import read_manifest
from extractors.languages.swift.spelling import misread, respell
from extractors.languages.swift.walker import SwiftWalker

_MARKERS = "AnyObject CaseIterable Codable Comparable Decodable Encodable Equatable Hashable Identifiable Sendable"

LANGUAGE = Language(
    name="swift",
    walker=SwiftWalker,
    handlers=HANDLERS,
    decisions=DECISIONS,
    layout=SwiftLayout,
    is_test=is_test,
    stubs=Path(__file__).with_name("stubs"),
    read_manifest=read_manifest,
    respell=respell,
    misread=misread,
    prelude=PRELUDE,
    implicit_self=True,
    root_class="Optional",  # `T?` is read as `T`, so any value may have the members of `Optional`
    separate_statics=True,
    separate_fields=True,
    bare_bases=frozenset(f"Swift.{name}" for name in _MARKERS.split()),
    open_types=True,
    constructors=("init",),
    calls_construct=True,
    overloads=True,
    argument_labels=True,
    spreads_tuples=True,
    call_member="callAsFunction",
    string="String",
    void="Void",
    nulls=frozenset({"nil"}),
)
