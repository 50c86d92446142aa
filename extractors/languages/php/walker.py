"""The state of a walk over one PHP file.

A file's namespace and `use` declarations decide the full name of every class that it mentions, so the walker expands
names itself and records no bindings. A property's name keeps its `$`, which parts it from a method of the same name.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from msgspec import Struct
from tree_sitter import Language as Grammar
from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import FILE, Definition, Facts
from extractors.writer import MAX_NAME, Dispatch, FactWriter

LIST, MAP = "list", "array"  # the stubs of an array without and with keys
SUPERGLOBALS = frozenset({"$_ENV", "$_SERVER"})  # those that hold environment variables
COMPUTED = "{}"  # what `unresolved` shows for a name that an expression computes
# As in `Shop\Cart`, `$handler` and `($this->handler)`.
_NAMES_ONLY = re.compile(r"\(?(?>(?>[$\\]|->|::)*+[^\W\d]\w*+)++\)?")
_STRING_START = re.compile(rb"['\"`]|<<<")

Changes = dict[str, int | None]  # values by variable; None for one that is unset


class ClassContext(Struct):
    """What the members of a class need to know of it."""

    index: int = FILE  # `FILE` outside any class
    parent: int = UNKNOWN  # an instance of the class that it extends
    uses_traits: bool = False
    fields: dict[str, int] = {}  # the definitions of its properties, by name


class PhpWalker(FactWriter):
    arguments_pick_target = False

    def __init__(self, source: bytes, grammar: Grammar, facts: Facts, handlers: Dispatch) -> None:
        super().__init__(source, grammar, facts, handlers)
        self.namespace: list[str] = []
        self.namespace_scope = FILE
        self.imports: dict[tuple[int, str], list[str]] = {}  # full names, by `Space` and lowercase alias
        self.cls = ClassContext()
        self.function = FILE  # the innermost function or closure
        self.yielded: list[int] = []  # what that function yields
        self.type_names: dict[str, int] = {}  # the type parameters and aliases in scope
        self.annotated: dict[str, tuple[int, int]] = {}  # by variable: the type and last row of its inline `@var`
        self._former: Changes = {}  # what the variables that the innermost branch has changed held before it

    def refer(self, role: int, expression: int, at: Node, name: str | None = None) -> int:
        """The text of any other expression than a name may hold a secret, and is never stored."""
        if at.type == "name":
            if self.source[at.start_byte - 1] in b"'\"":  # after a syntax error, a string's text was read as code
                return expression
        elif name is None:
            is_name = at.end_byte - at.start_byte <= MAX_NAME and _NAMES_ONLY.fullmatch(self.text(at))
            name = None if is_name else COMPUTED
        return super().refer(role, expression, at, name)

    def signature_text(self, node: Node, start: int, end: int) -> str:
        """Beside a syntax error a string may not be parsed as one, so the signature stops before the first."""
        is_broken = node.has_error and any(one.has_error for one in node.children if one.start_byte < end)
        string = _STRING_START.search(self.source, start, end) if is_broken else None
        return super().signature_text(node, start, string.start() if string else end)

    def set_local(self, name: str, value: int | None) -> None:
        """Every change of a variable goes through here, so that `undoing` can take it back."""
        self._former.setdefault(name, self.locals.get(name))
        self._store(name, value)

    def _store(self, name: str, value: int | None) -> None:
        if value is None:
            self.locals.pop(name, None)
        else:
            self.locals[name] = value

    def unset_value(self, name: str) -> int:
        """The value of a variable that nothing has assigned."""
        return self.this() if name == "$this" else UNKNOWN

    @contextmanager
    def undoing(self) -> Iterator[Changes]:
        """Walk code and then take back its changes of variables. They are then in the mapping that this yields."""
        outer, self._former = self._former, {}
        changes: Changes = {}
        yield changes
        for name, former in self._former.items():
            changes[name] = self.locals.get(name)
            self._store(name, former)
        self._former = outer

    @contextmanager
    def inside(self, index: int) -> Iterator[Definition]:
        """A class or function starts without the variables around it."""
        saved, self.locals, self._former = (self.locals, self._former), {}, {}
        with super().inside(index) as definition:
            yield definition
        self.locals, self._former = saved

    def full_name(self, written: str, space: int = Space.TYPE) -> list[str]:
        """The segments of a name, as the namespace and the imports expand it."""
        first, *rest = written.split("\\")
        if not first:
            return rest or [first]
        if rest and first.lower() == "namespace":
            return [*self.namespace, *rest]
        imported = self.imports.get((Space.TYPE if rest else space, first.lower()))
        return [*imported, *rest] if imported else [*self.namespace, first, *rest]

    def global_name(self, segments: list[str], space: int = Space.TYPE) -> int:
        """The class, function or constant with a full name."""
        if len(segments) == 1:
            return self.add(ex.Name(FILE, segments[0], space))
        return self.member(self.add(ex.Module(".".join(segments[:-1]))), segments[-1], space)

    def function_or_constant(self, written: str, space: int) -> int:
        """Unlike a class, one with a bare name is looked for in the root namespace too."""
        if "\\" in written or (space, written.lower()) in self.imports:
            return self.global_name(self.full_name(written, space), space)
        return self.add(ex.Name(self.namespace_scope, written, space))

    def this(self) -> int:
        return self.add(ex.This(self.cls.index)) if self.cls.index else UNKNOWN

    def inherited(self) -> int:
        """`$this`, without the members that its class declares."""
        return self.add(ex.Super(self.this(), self.cls.index))

    def relative_class(self, written: str) -> int | None:
        """An instance of `self`, `static` or `parent`. None for any other name."""
        match written.lower():
            case "self" if self.cls.index and self.definitions[self.cls.index].kind != "trait":
                return self.instance(self.add(ex.Defined(self.cls.index)))
            case "self" | "static" | "$this":
                return self.this()
            case "parent":
                return self.cls.parent
        return None

    def class_instance(self, written: str) -> int:
        relative = self.relative_class(written)
        return self.instance(self.global_name(self.full_name(written))) if relative is None else relative

    def named_instance(self, value: int) -> int:
        """An instance of the class that `Cart::class`, or a string with its full name, stands for."""
        if (name := self.string_text(value)).replace("\\", "").replace(":", "").isidentifier():
            return self.class_instance("\\" + name.lstrip("\\"))
        return named.instance if type(named := self.expressions[value]) is ex.ClassOf else UNKNOWN

    def built_in(self, name: str, *arguments: int) -> int:
        return self.instance(self.global_name([name]), arguments)

    def class_of(self, instance: int) -> int:
        return self.add(ex.ClassOf(instance)) if instance else UNKNOWN

    def element(self, iterable: int, part: str = "current") -> int:
        """The value, or the `key`, that `foreach` takes from an array or iterator."""
        return self.method_result(self.add(ex.Through(iterable, "getIterator")), part) if iterable else UNKNOWN

    def string_text(self, value: int) -> str:
        """The text of a string literal. Any other expression has none."""
        expression = self.expressions[value]
        return ex.text_of(expression) or "" if ex.is_literal(expression, "string") else ""
