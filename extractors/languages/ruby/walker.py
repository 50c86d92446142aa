"""The state of a walk over one Ruby file."""

from collections.abc import Iterator
from contextlib import contextmanager

from tree_sitter import Language as Grammar
from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN
from extractors.facts import FILE, Facts, Flag
from extractors.languages.ruby.layout import OWN
from extractors.languages.ruby.views import HELPER_METHOD, exposed_names
from extractors.writer import Dispatch, FactWriter


class RubyWalker(FactWriter):
    def __init__(self, source: bytes, grammar: Grammar, facts: Facts, handlers: Dispatch) -> None:
        super().__init__(source, grammar, facts, handlers)
        self.declared: dict[tuple[int, str, bool], int] = {}  # the members so far, by owner, name and being static

        # What a `def` makes here
        self.owner = FILE  # the class or module that it adds to
        self.in_singleton = False  # whether it makes a class method, as in `class << self`
        self.visibility = "public"
        self.method_flags = 0  # `Flag.BOTH_SIDES` after a bare `module_function`

        # What `self` and a call without a receiver mean here
        self.method = FILE  # the enclosing `def`
        self.is_static = False  # whether `self` is the owner itself, and not an instance of it
        self.foreign_self: int | None = None  # `self` in a block that runs on another object, as by `instance_eval`
        self.extra_receivers: tuple[int, ...] = ()  # other objects that may receive the call

        # RSpec and FactoryBot
        self.described_class = UNKNOWN  # the class that the enclosing `describe` names
        self.factory_product = UNKNOWN  # what the enclosing `factory` makes

    def write(self, root: Node) -> None:
        """After the walk, put the definitions into this file's package, except classes and modules, which any file can
        reopen.
        """
        super().write(root)
        if HELPER_METHOD.encode() in self.source:
            self.facts.manifest = exposed_names(self.facts)
        self.definitions[FILE].namespace = OWN
        for definition in self.definitions[1:]:
            is_reopenable = definition.flags & Flag.PARTIAL
            definition.namespace = "" if is_reopenable else self.definitions[definition.parent].namespace

    @contextmanager
    def overriding(self, **state: object) -> Iterator[None]:
        """Change some of the walker's attributes for the length of a `with` block."""
        saved = {name: getattr(self, name) for name in state}
        for name, value in state.items():
            setattr(self, name, value)
        yield
        for name, value in saved.items():
            setattr(self, name, value)

    @contextmanager
    def inside_class(self, index: int) -> Iterator[None]:
        """Enter the body of a class or module."""
        state = {
            "visibility": "public",
            "method_flags": 0,
            "in_singleton": False,
            "foreign_self": None,
            "extra_receivers": (),
        }
        with self.inside(index), self.overriding(owner=index, is_static=True, method=FILE, **state):
            yield

    def this(self, *, on_class: bool) -> int:
        """The owner itself, or an instance of it."""
        if not self.owner:
            return UNKNOWN
        instance = self.add(ex.This(self.owner))
        return self.add(ex.ClassOf(instance)) if on_class else instance

    def text_of(self, value: int) -> str | None:
        """The text of a value that is a string or symbol literal."""
        expression = self.expressions[value]
        return ex.text_of(expression) if ex.is_literal(expression, "String", "Symbol") else None
