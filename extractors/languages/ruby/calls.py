"""Ruby's calls, with or without a receiver or parentheses, and their blocks in; CALL expressions out."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import FILE, Parameter, Passing, Role
from extractors.languages.ruby.constants import BLOCK
from extractors.languages.ruby.flow import FlowWriter
from extractors.writer import Locals

_BUILT_IN = {
    name: f"{module}.{name}"
    for module, names in {
        "Kernel": "Array Float Hash Integer Rational String __dir__ __method__ abort at_exit autoload binding"
        " block_given? caller catch eval exec exit exit! fail fork format gets lambda load loop p pp print printf"
        " proc puts raise rand require require_relative sleep spawn sprintf system throw trap warn",
        "Module": "alias_method attr attr_accessor attr_reader attr_writer class_eval const_get const_set"
        " define_method extend include module_function prepend private private_class_method private_constant"
        " protected public remove_method undef_method",
    }.items()
    for name in names.split()
}
FACTORY = "factory "  # no Ruby name has a space, so FactoryBot's factories get a name space of their own
_FACTORY_CALLS = ("create", "build", "build_stubbed")
_NOT_CALLS = frozenset({"__FILE__", "__LINE__", "__ENCODING__"})
# Applications reopen these to patch them, so what the repository's part lacks is the library's.
_LIBRARY = re.compile(
    r"(Rails|RSpec|Rack|Rake|Sinatra|Minitest|Acti(ve|on)[A-Z]\w+|File|Dir|Time|Date|Kernel|JSON|URI)(::\w+)*"
)
_SENDS = frozenset({"send", "public_send", "__send__", "try", "try!"})
_EVALS = {"instance_eval": False, "instance_exec": False, "class_eval": True, "module_eval": True, "class_exec": True}
# A class body's calls whose blocks are run on an instance: tests, callbacks and Sinatra's handlers.
_RUN_ON_INSTANCE = re.compile(
    r"[xf]?(it|specify|example|scenario)|test|should|setup|teardown|let!?|subject!?|define_method|rescue_from"
    r"|(before|after|around)(_\w+)?|validate|get|post|put|patch|delete|options|head|error|not_found"
)
_PASSING = {
    "identifier": Passing.REQUIRED,
    "destructured_parameter": Passing.REQUIRED,
    "splat_parameter": Passing.VARIADIC,
    "forward_parameter": Passing.VARIADIC,
    "hash_splat_parameter": Passing.KEYWORDS,
    "block_parameter": Passing.KEYWORDS,
}


class Arguments(NamedTuple):
    positional: list[int]
    named: dict[str, int]


class CallWriter(FlowWriter):
    method = FILE  # the `def` that is being walked
    in_singleton = False  # whether `def` makes a class method
    borrowed: int | None = None  # `self`, in a block that is run on another object
    lenders: tuple[int, ...] = ()  # what else may answer a bare call

    @contextmanager
    def seeing(self, **state: object) -> Iterator[None]:
        """Walk with some of the writer's attributes changed."""
        saved = {name: getattr(self, name) for name in state}
        vars(self).update(state)
        yield
        vars(self).update(saved)

    def on_self(self, node: Node) -> int:
        return self.this(on_class=self.is_static) if self.borrowed is None else self.borrowed

    def on_identifier(self, node: Node) -> int:
        name = self.text(node)
        value = self.locals.get(name)
        if value is not None:
            return value
        if name in _NOT_CALLS:
            return UNKNOWN
        return self.bare_word(node, name) or self.call(self.bare_callee(node, name), node)

    def on_subshell(self, node: Node) -> int:
        call = self.call(self.external("Kernel.`"), node, [self.on_string(node)], role=None)
        self.refer(Role.CALL, call, node, "`")
        return self.literal("String")

    def bare_word(self, node: Node, name: str) -> int:
        """Act on a word such as `private`; its value if it is no call."""
        raise NotImplementedError

    def bare_callee(self, node: Node, name: str) -> int:
        """The callee of a call without a receiver: `self`'s, else a top-level function."""
        receiver = self.on_self(node)
        if name == "new" and self.is_static:
            return self.member(receiver, name, Space.CALLED)
        choices = [self.member(owner, name, Space.CALLED) for owner in (receiver, *self.lenders) if owner]
        if self.borrowed is not None and not choices:
            return self.member(UNKNOWN, name, Space.CALLED)
        choices.append(self.add(ex.Name(FILE, name, Space.CALLED)))
        built_in = _BUILT_IN.get(name, "")
        if built_in and (self.is_static or not self.owner or built_in.startswith("Kernel")):
            choices.insert(0, self.external(built_in))
        elif not self.owner or not self.definitions[self.owner].name:
            choices.append(self.external(name))  # a word of some library's language, such as `get` or `describe`
        return self.add(ex.First(tuple(choices)))

    def on_call(self, node: Node) -> int:
        field = node.child_by_field_name
        receiver_node, name_node = field("receiver"), field("method") or field("operator") or node
        name = self.text(name_node) if field("method") else "call"
        if name_node.type == "super" and receiver_node is None:
            return self.invoke(node, self._super(), name_node, name, None)
        if receiver_node is None:
            return self.invoke(node, self.bare_callee(node, name), name_node, name, None)
        receiver = self.visit(receiver_node)
        if name == "class" and receiver:
            return self.add(ex.ClassOf(receiver))
        callee = self.member(receiver, name, Space.CALLED)
        if name != "new" and self.is_constant(receiver_node) and _LIBRARY.fullmatch(path := self.text(receiver_node)):
            callee = self.add(ex.First((callee, self.external(f"{path.replace('::', '.')}.{name}"))))
        return self.invoke(node, callee, name_node, name, receiver)

    def invoke(self, node: Node, callee: int, name_node: Node, name: str, receiver: int | None) -> int:
        arguments = self.arguments(node.child_by_field_name("arguments"))
        positional, named = arguments
        if (block := node.child_by_field_name("block")) is not None:
            with self.seeing(**self._block_state(name, receiver)):
                named[BLOCK] = self.closure(block, block)
        target = self.text_of(positional[0]) if positional else None
        if target and (name in _SENDS or name == "method"):
            owner = self.on_self(node) if receiver is None else receiver
            if name == "method":
                self.refer(Role.READ, self.member(owner, target, Space.CALLED), name_node, target)
            else:
                callee, positional = self.member(owner, target, Space.CALLED), positional[1:]
        call = self.call(callee, name_node, [*positional, *named.values()], list(named))
        self.called(node, name, receiver, arguments)
        if target and name in _FACTORY_CALLS and receiver in (None, self.constant_named("FactoryBot")):
            return self.add(ex.First((self.add(ex.Name(FILE, FACTORY + target, Space.TYPE)), call)))
        return UNKNOWN if receiver is None and name in ("raise", "fail") else call

    def called(self, node: Node, name: str, receiver: int | None, arguments: Arguments) -> None:
        """Add what a call such as `include` or `attr_reader` declares."""
        raise NotImplementedError

    def _block_state(self, name: str, receiver: int | None) -> dict[str, object]:
        if name in _EVALS and receiver is not None and receiver != self.this(on_class=self.is_static):
            return {"borrowed": receiver, "lenders": ()}
        if receiver is None and self.is_static and name in ("define_method", "define_singleton_method"):
            return {"is_static": self.in_singleton or name != "define_method"}
        if receiver is not None or not self.is_static or self.method:
            return {}
        if _RUN_ON_INSTANCE.fullmatch(name):
            return {"is_static": False, "lenders": ()}
        return {"lenders": (*self.lenders, self.this(on_class=False))[:4]}

    def arguments(self, node: Node | None) -> Arguments:
        """Pairs with other keys than symbols are one hash, as in `get "/a" => "b#c"`."""
        positional: list[int] = []
        named: dict[str, int] = {}
        pairs = []
        for child in node.named_children if node else ():
            kind = child.type
            if kind == "pair":
                lenders = (self.this(on_class=False),) if self.is_static and not self.method else self.lenders
                with self.seeing(lenders=lenders):  # as for `if: -> { ready? }`
                    key, value = self.pair(child)
                if ex.is_literal(self.expressions[key], "Symbol"):
                    named[self.text_of(key) or ""] = value
                else:
                    pairs.append((key, value))
            elif kind == "hash_splat_argument":
                named["**"] = self.visit(child)
            elif kind == "block_argument":
                named[BLOCK] = self.visit(child)
            elif child.is_extra:
                self.visit(child)
            else:
                positional.append(self.visit(child))
        return Arguments([*positional, self.mapping(pairs)] if pairs else positional, named)

    def assign_attribute(self, target: Node, value: int) -> None:
        name, receiver = target.child_by_field_name("method"), self.visit(target.child_by_field_name("receiver"))
        if name is not None:
            self.call(self.member(receiver, f"{self.text(name)}=", Space.CALLED), name, [value])
            if receiver and receiver == self.this(on_class=self.is_static):
                self.store_attribute(self.text(name), value)

    def store_attribute(self, name: str, value: int) -> None:
        raise NotImplementedError

    def _super(self) -> int:
        if not self.owner or not self.method:
            return UNKNOWN
        above = self.add(ex.Super(self.this(on_class=self.is_static), self.owner))
        return self.member(above, self.definitions[self.method].name, Space.CALLED)

    def on_super(self, node: Node) -> int:
        return self.call(self._super(), node, [self.add(ex.Spread(UNKNOWN))])

    # Blocks

    def parameters(self, function: int, node: Node | None) -> None:
        """Record a function's parameters, and make them local variables."""
        declared = self.definitions[function].parameters
        for child in self.parts(node):
            name_node = child if child.type == "identifier" else child.child_by_field_name("name")
            default, name = child.child_by_field_name("value"), self.text(name_node)
            passing = _PASSING.get(child.type, Passing.OPTIONAL if default else Passing.REQUIRED)
            value = self.add(ex.Parameter(function, len(declared)))
            if passing == Passing.VARIADIC:
                value = self.add(ex.Sequence("Array", (value,)))
            elif child.type == "hash_splat_parameter":
                value = self.mapping([])
            elif child.type == "block_parameter":
                name, value = BLOCK, self.literal("Proc")
            self.assign(child if child.type == "destructured_parameter" else name_node, value)
            declared.append(Parameter(name, UNKNOWN, passing, self.visit(default)))

    def closure(self, node: Node, block: Node | None) -> int:
        """A block or lambda. It may assign the variables around it, except those that its parameters hide."""
        index, outer = self.define("", "lambda", node), self.locals
        with self.inside(index) as definition:
            parameters = node.child_by_field_name("parameters")
            self.parameters(index, parameters)
            if parameters is None:
                self._implicit_parameter(index)
            own = {name for name, _ in self.locals.items() - outer.items()}
            definition.values.append(self.visit(block and block.child_by_field_name("body")))
            end: Locals = {name: value for name, value in self.locals.items() if name in outer and name not in own}
        self.join([outer, end])
        return self.add(ex.Defined(index))

    def _implicit_parameter(self, index: int) -> None:
        self.definitions[index].parameters.append(Parameter("_1", passing=Passing.OPTIONAL))
        self.locals["_1"] = self.locals["it"] = self.add(ex.Parameter(index, 0))

    def on_lambda(self, node: Node) -> int:
        return self.closure(node, node.child_by_field_name("body"))

    def on_block_argument(self, node: Node) -> int:
        """`&:name` is a block that calls `name` on its argument."""
        value = self.on_then(node)
        if not (name := self.text_of(value)):
            return value
        index = self.define("", "lambda", node)
        self.definitions[index].parameters.append(Parameter("_1"))
        callee = self.member(self.add(ex.Parameter(index, 0)), name, Space.CALLED)
        call = self.call(callee, node, role=None)
        self.definitions[index].values.append(self.refer(Role.CALL, call, node, name))
        return self.add(ex.Defined(index))

    def on_yield(self, node: Node) -> int:
        """The first `yield` says what a block given to the method takes."""
        given = self.arguments(next(iter(self.parts(node)), None)).positional
        if self.method and any(given):
            block = self.block_parameter(self.method)
            block.type = block.type or self.add(ex.Signature(tuple(given), UNKNOWN))
        return UNKNOWN

    def block_parameter(self, function: int) -> Parameter:
        declared = self.definitions[function].parameters
        if not declared or declared[-1].name != BLOCK:
            declared.append(Parameter(BLOCK, passing=Passing.KEYWORDS))
        return declared[-1]

    def on_return(self, node: Node) -> int:
        value = self.on_then(node)
        if value and self.method:
            self.definitions[self.method].values.append(value)
        return UNKNOWN
