"""Reads `self`, `super` and bare names. In Ruby, a bare name that is not a local variable is a call."""

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import FILE, Flag
from extractors.languages.ruby.constants import external_name
from extractors.languages.ruby.members import VISIBILITIES
from extractors.languages.ruby.walker import RubyWalker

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
_NOT_CALLS = frozenset({"__FILE__", "__LINE__", "__ENCODING__"})


def on_self(walker: RubyWalker, node: Node) -> int:
    return walker.this(on_class=walker.is_static) if walker.foreign_self is None else walker.foreign_self


def on_identifier(walker: RubyWalker, node: Node) -> int:
    name = walker.text(node)
    value = walker.locals.get(name)
    if value is not None:
        return value
    if name in _NOT_CALLS:
        return UNKNOWN
    return _special_word(walker, name) or walker.call(bare_callee(walker, node, name), node)


def _special_word(walker: RubyWalker, name: str) -> int:
    """Act on a word such as `private`, and return its value. For any other word the result is unknown."""
    if name == "described_class":
        return walker.described_class
    if walker.owner and not walker.method:
        if name in VISIBILITIES:
            walker.visibility, walker.method_flags = name, 0
            return walker.literal("NilClass")
        if name == "module_function":
            walker.method_flags = Flag.BOTH_SIDES
            return walker.literal("NilClass")
    return UNKNOWN


def bare_callee(walker: RubyWalker, node: Node, name: str) -> int:
    """The callee of a call without a receiver: a method of `self`, or else a top-level function."""
    receiver = on_self(walker, node)
    if name == "new" and walker.is_static:
        return walker.member(receiver, name, Space.CALLED)
    choices = [walker.member(owner, name, Space.CALLED) for owner in (receiver, *walker.extra_receivers) if owner]
    if walker.foreign_self is not None and not choices:
        return walker.member(UNKNOWN, name, Space.CALLED)
    choices.append(walker.add(ex.Name(FILE, name, Space.CALLED)))
    built_in = _BUILT_IN.get(name, "")
    if built_in and (walker.is_static or not walker.owner or built_in.startswith("Kernel")):
        choices.insert(0, external_name(walker, built_in))
    elif not walker.owner or not walker.definitions[walker.owner].name:
        choices.append(external_name(walker, name))  # a library's DSL, such as `get` or `describe`
    return walker.add(ex.First(tuple(choices)))


def super_method(walker: RubyWalker) -> int:
    if not walker.owner or not walker.method:
        return UNKNOWN
    above = walker.add(ex.Super(walker.this(on_class=walker.is_static), walker.owner))
    return walker.member(above, walker.definitions[walker.method].name, Space.CALLED)


def on_super(walker: RubyWalker, node: Node) -> int:
    return walker.call(super_method(walker), node, [walker.add(ex.Spread(UNKNOWN))])
