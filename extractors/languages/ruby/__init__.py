"""Describes Ruby to the resolver. `handlers.py` is the index to its walker."""

import re
from pathlib import Path

from extractors.language import Language
from extractors.languages.ruby.decisions import DECISIONS
from extractors.languages.ruby.handlers import HANDLERS
from extractors.languages.ruby.layout import RubyLayout
from extractors.languages.ruby.spelling import respell
from extractors.languages.ruby.walker import RubyWalker

_TEST_PATH = re.compile(r"(^|/)(tests?|spec|step_definitions|features/support)/|_(test|spec)\.rb$|^test_[^/]*$")
_APPLICATION = re.compile(r"(?<![^/])app/(controllers|helpers|models|views)/(.*/)?")  # its folders are namespaces

LANGUAGE = Language(
    name="ruby",
    walker=RubyWalker,
    handlers=HANDLERS,
    decisions=DECISIONS,
    layout=RubyLayout,
    is_test=lambda path: bool(_TEST_PATH.search(_APPLICATION.sub("", path))),
    stubs=Path(__file__).with_name("stubs"),
    respell=respell,
    prelude=("",),
    builtins=frozenset(),
    open_nesting=True,
    ancestry="mixins",
    root_class="Object",
    separate_statics=True,
    bare_bases=frozenset({"Comparable", "Singleton"}),
    constructors=("initialize",),
    new_method="new",
    index_member="[]",
    delegate_member="__forwards_to__",
    string="String",
    tuple_type="Array",
    nulls=frozenset({"NilClass", "TrueClass", "FalseClass"}),
)
