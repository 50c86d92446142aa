"""Reads what Ruby's test libraries add: RSpec's example groups, FactoryBot's factories and Rails's fixtures."""

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import FILE, Flag
from extractors.languages.ruby.arguments import read_arguments
from extractors.languages.ruby.blocks import declare_parameters
from extractors.languages.ruby.constants import constant_named, is_constant
from extractors.languages.ruby.inflection import camel_case, conventional_instance
from extractors.languages.ruby.walker import RubyWalker

FACTORY = "factory "  # no Ruby name has a space, so FactoryBot's factories get a namespace of their own


def opens_group(walker: RubyWalker, node: Node) -> bool:
    receiver = node.child_by_field_name("receiver")
    if receiver is not None:
        return walker.text(receiver) == "RSpec"
    return walker.field_text(node, "method") != "context" or bool(walker.owner)


def define_group(walker: RubyWalker, node: Node, callee: int, name_node: Node) -> int:
    """Define an example group, which is an unnamed subclass of the group around it."""
    written = walker.parts(node.child_by_field_name("arguments"))
    positional, named = read_arguments(walker, node.child_by_field_name("arguments"))
    described = positional[0] if written and is_constant(written[0]) else walker.described_class
    call = walker.call(callee, name_node, [*positional, *named.values()], list(named))
    index = walker.define("", "class", node, Flag.TEST if walker.text(name_node) == "describe" else 0, walker.owner)
    if walker.owner:
        walker.definitions[index].bases.append(walker.instance(walker.add(ex.Defined(walker.owner))))
    block = node.child_by_field_name("block") or node
    with walker.overriding(described_class=described), walker.inside_class(index):
        declare_parameters(walker, walker.define("", "lambda", block), block.child_by_field_name("parameters"))
        walker.visit_field(block, "body")
    return call


def bind_factory(walker: RubyWalker, node: Node) -> int:
    """Bind a factory's name to the record that it makes."""
    written = walker.parts(node.child_by_field_name("arguments"))
    if not written or written[0].type != "simple_symbol":
        return UNKNOWN
    name = walker.text(written[0])[1:]
    options = {walker.field_text(pair, "key").strip(":"): walker.field_text(pair, "value") for pair in written[1:]}
    if "class" in options:
        made = walker.instance(constant_named(walker, options["class"].strip("\"'")))
    elif "parent" in options:
        made = walker.add(ex.Name(FILE, FACTORY + options["parent"].lstrip(":"), Space.TYPE))
    else:
        made = walker.factory_product or conventional_instance(walker, camel_case(name))
    with walker.overriding(scope=FILE):
        walker.bind(FACTORY + name, made, exported=True)
    return made


def reads_fixture(walker: RubyWalker, node: Node, name: str) -> bool:
    """Whether a call looks like Rails's `users(:ann)`, in a test class or an example group."""
    if not name.endswith("s") or not walker.owner or walker.is_static:
        return False
    owner, written = walker.definitions[walker.owner].name, walker.parts(node.child_by_field_name("arguments"))
    in_test = not owner or owner.endswith(("Test", "TestCase"))
    return in_test and [part.type for part in written] == ["simple_symbol"]
