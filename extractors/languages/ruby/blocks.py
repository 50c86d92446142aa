"""Reads Ruby's blocks, lambdas and parameters, and what `yield` and `return` say about a method."""

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import Parameter, Passing, Role
from extractors.languages.ruby.arguments import BLOCK, read_arguments
from extractors.languages.ruby.expressions import hash_of
from extractors.languages.ruby.flow import walk_statements
from extractors.languages.ruby.variables import assign
from extractors.languages.ruby.walker import RubyWalker
from extractors.writer import Locals

_PASSING = {
    "identifier": Passing.REQUIRED,
    "destructured_parameter": Passing.REQUIRED,
    "splat_parameter": Passing.VARIADIC,
    "forward_parameter": Passing.VARIADIC,
    "hash_splat_parameter": Passing.KEYWORDS,
    "block_parameter": Passing.KEYWORDS,
}


def declare_parameters(walker: RubyWalker, function: int, node: Node | None) -> None:
    """Record a function's parameters, and make them local variables."""
    declared = walker.definitions[function].parameters
    for child in walker.parts(node):
        name_node = child if child.type == "identifier" else child.child_by_field_name("name")
        default, name = child.child_by_field_name("value"), walker.text(name_node)
        passing = _PASSING.get(child.type, Passing.OPTIONAL if default else Passing.REQUIRED)
        value = walker.add(ex.Parameter(function, len(declared)))
        if passing == Passing.VARIADIC:
            value = walker.add(ex.Sequence("Array", (value,)))
        elif child.type == "hash_splat_parameter":
            value = hash_of(walker, [])
        elif child.type == "block_parameter":
            name, value = BLOCK, walker.literal("Proc")
        assign(walker, child if child.type == "destructured_parameter" else name_node, value)
        declared.append(Parameter(name, UNKNOWN, passing, walker.visit(default)))


def define_closure(walker: RubyWalker, node: Node, block: Node | None) -> int:
    """Define a block or lambda. It may assign the variables around it, except those that its parameters hide."""
    index, outer = walker.define("", "lambda", node), walker.locals
    with walker.inside(index) as definition:
        parameters = node.child_by_field_name("parameters")
        declare_parameters(walker, index, parameters)
        if parameters is None:
            _implicit_parameter(walker, index)
        own = {name for name, _ in walker.locals.items() - outer.items()}
        definition.values.append(walker.visit(block and block.child_by_field_name("body")))
        end: Locals = {name: value for name, value in walker.locals.items() if name in outer and name not in own}
    walker.merge_branches([outer, end])
    return walker.add(ex.Defined(index))


def _implicit_parameter(walker: RubyWalker, index: int) -> None:
    walker.definitions[index].parameters.append(Parameter("_1", passing=Passing.OPTIONAL))
    walker.locals["_1"] = walker.locals["it"] = walker.add(ex.Parameter(index, 0))


def on_lambda(walker: RubyWalker, node: Node) -> int:
    return define_closure(walker, node, node.child_by_field_name("body"))


def on_block_argument(walker: RubyWalker, node: Node) -> int:
    """`&:name` is a block that calls `name` on its argument."""
    value = walk_statements(walker, node)
    if not (name := walker.text_of(value)):
        return value
    index = walker.define("", "lambda", node)
    walker.definitions[index].parameters.append(Parameter("_1"))
    callee = walker.member(walker.add(ex.Parameter(index, 0)), name, Space.CALLED)
    call = walker.call(callee, node, role=None)
    walker.definitions[index].values.append(walker.refer(Role.CALL, call, node, name))
    return walker.add(ex.Defined(index))


def on_yield(walker: RubyWalker, node: Node) -> int:
    """The first `yield` in a method gives the parameter types of the method's block."""
    given = read_arguments(walker, walker.first_part(node)).positional
    if walker.method and any(given):
        block = block_parameter(walker, walker.method)
        block.type = block.type or walker.add(ex.Signature(tuple(given), UNKNOWN))
    return UNKNOWN


def block_parameter(walker: RubyWalker, function: int) -> Parameter:
    declared = walker.definitions[function].parameters
    if not declared or declared[-1].name != BLOCK:
        declared.append(Parameter(BLOCK, passing=Passing.KEYWORDS))
    return declared[-1]


def on_return(walker: RubyWalker, node: Node) -> int:
    value = walk_statements(walker, node)
    if value and walker.method:
        walker.definitions[walker.method].values.append(value)
    return UNKNOWN
