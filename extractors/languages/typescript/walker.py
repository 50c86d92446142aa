"""The state of a walk over one TypeScript or JavaScript file, and the expressions that all handlers build."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

from tree_sitter import Language as Grammar
from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN
from extractors.facts import Facts, Flag
from extractors.writer import Dispatch, FactWriter

_AWAITED = "[await]"  # the stubs' member for what a promise gives
_COMMENT_OR_WORD = re.compile(rb"^[ \t]*/?\*.*|([\w$]+)", re.MULTILINE)
_PROTOTYPE_USER = re.compile(rb"(?<![\w$])([\w$]+)\.prototype\b|\bnew ([\w$]+)|\binherits\(([\w$]+)")


class TypeScriptWalker(FactWriter):
    """`scope` is never a class or an object here, since a bare name cannot mean one of their members."""

    def __init__(self, source: bytes, grammar: Grammar, facts: Facts, handlers: Dispatch) -> None:
        super().__init__(source, grammar, facts, handlers)
        self.is_javascript = not grammar.id_for_node_kind("type_annotation", True)
        self.holder = 0  # the named definition whose value or type is being read, if any: `a` in `const a = {...}`
        self.block_depth = 0  # how many blocks are around the current statement
        self.declared: dict[tuple[int, str], int] = {}  # the definitions so far, by their scope or owner and name
        self.packages: set[str] = set()  # the names that are bound to a whole package: `path` of `require("path")`
        self.namespaces: set[str] = set()  # the names of `import * as name` and of `name = require("./file")`
        self.prototypes: dict[int, int] = {}  # the prototype object of each constructor function
        self.type_parameters_used: list[int] = []  # every use so far, in order
        # Function and object literals that have no expected type yet, each with the names and values of its members.
        self.awaiting_type: dict[int, list[tuple[str, int]]] = {}
        # By the node id of a call that may be a type guard: the node that it tests, and the type that it would prove.
        self.guards: dict[int, tuple[Node | None, int]] = {}
        # By the node id of a function that is passed to `useCallback`: the declaration that gives it a name.
        self.named_callbacks: dict[int, Node] = {}

    @cached_property
    def words_in_code(self) -> set[bytes]:
        """The words outside doc comments. A type that only comments name is not in scope."""
        return set(_COMMENT_OR_WORD.findall(self.source))

    @cached_property
    def constructor_names(self) -> set[str]:
        """The names that JavaScript code uses as classes: `new A`, `A.prototype` or `inherits(A, ...)`."""
        found = _PROTOTYPE_USER.findall(self.source) if self.is_javascript else []
        return {b"".join(names).decode() for names in found}

    def at_top_level(self) -> bool:
        return not self.block_depth and self.definitions[self.scope].kind in ("file", "module")

    @contextmanager
    def enclosed_by(self, index: int, holder: int = 0) -> Iterator[None]:
        """Make a definition the enclosing one, unless it is hidden, without entering its scope."""
        saved = self.enclosing, self.holder
        self.holder = holder
        if not self.definitions[index].flags & Flag.HIDDEN:
            self.enclosing = index
        yield
        self.enclosing, self.holder = saved

    def dotted(self, text: str) -> int:
        """The expression for a dotted name such as `a.b.c`."""
        head, *rest = (part.strip() for part in text.split("."))
        value = self.locals.get(head) or self.name(head)
        for name in rest:
            value = self.member(value, name)
        return value

    def result_of(self, callee: int) -> int:
        return callee and self.add(ex.Call(callee))

    def awaited(self, value: int) -> int:
        return value and self.add(ex.Through(value, _AWAITED))

    def element_of(self, iterable: int) -> int:
        return iterable and self.add(ex.Index(self.add(ex.Through(iterable, "[Symbol.iterator]")), UNKNOWN))

    def item(self, owner: int, key: int) -> int:
        """`owner[key]`. With a string as the key, a member of that name comes first."""
        if not owner:
            return UNKNOWN
        indexed, written = self.add(ex.Index(owner, key)), self.expressions[key]
        if type(written) is ex.Literal and written.type_name == "String" and written.text:
            return self.add(ex.First((self.member(owner, written.text), indexed)))
        return indexed

    def any_member(self, owner: int) -> int:
        return owner and self.add(ex.Index(owner, self.add(ex.Spread(UNKNOWN))))

    def needs_expected_type(self, index: int) -> bool:
        return index in self.awaiting_type

    def expect(self, value: int, declared: int) -> None:
        """Also pass the expected type on to an object's members, an array's items and a union's alternatives."""
        expression = self.expressions[value]
        if not declared:
            return
        if type(expression) is ex.Defined and expression.definition in self.awaiting_type:
            self.definitions[expression.definition].expected = declared
            for name, inner in self.awaiting_type.pop(expression.definition):
                self.expect(inner, self.item(declared, self.literal("String", name)))
        elif type(expression) is ex.Sequence:
            for inner in expression.items:
                self.expect(inner, self.element_of(declared))
        elif type(expression) is ex.Union:
            for inner in expression.alternatives:
                self.expect(inner, declared)
