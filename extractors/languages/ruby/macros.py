"""Reads the Ruby calls that declare something, such as `require`, `include`, `attr_reader` and `has_many`."""

import re

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import Flag, Role
from extractors.languages.ruby.annotations import TypeReader
from extractors.languages.ruby.arguments import BLOCK, Arguments
from extractors.languages.ruby.constants import constant_named, is_constant, read_constant
from extractors.languages.ruby.inflection import camel_case, conventional_instance, singular_of
from extractors.languages.ruby.members import VISIBILITIES, define_alias, define_attribute, define_member, doc_comment
from extractors.languages.ruby.walker import RubyWalker
from extractors.writer import MAX_DOC

_ATTRIBUTE = re.compile(r"([cm]?)attr(?:_(reader|writer|accessor))?|class_attribute")
_CALLBACK = re.compile(r"(skip_|prepend_|append_)?(before|after|around)_\w+|validate|helper_method")
_HOOKS = ("included", "prepended", "extended")
_RETURNS = re.compile(r"^@return +\[([^\]\n]+)\]|^: (.+)", re.MULTILINE)


def declare_by_call(walker: RubyWalker, node: Node, name: str, receiver: int | None, arguments: Arguments) -> None:
    """Add whatever a call declares."""
    written = walker.parts(node.child_by_field_name("arguments"))
    if not written:
        return
    if name in ("include", "extend", "prepend"):
        _mix_in(walker, name, receiver, written)
    elif receiver is not None:
        return
    elif name in ("require", "require_relative", "load", "autoload", "require_dependency"):
        _read_require(walker, name, written[-1], arguments.positional[-1] if arguments.positional else UNKNOWN)
    elif name in ("raise", "fail"):
        _read_raise(walker, written[0])
    elif walker.owner and not walker.method:
        _in_class_body(walker, node, name, arguments)


def _in_class_body(walker: RubyWalker, node: Node, name: str, arguments: Arguments) -> None:
    names = [text for value in arguments.positional if (text := walker.text_of(value))]
    if name in _DECLARING_CALLS and names:
        _DECLARING_CALLS[name](walker, node, names, arguments)
    elif attribute := _ATTRIBUTE.fullmatch(name):
        shared = attribute[1] or name == "class_attribute"
        _define_attributes(
            walker, node, names, attribute[2] or ("accessor" if shared else "reader"), shared=bool(shared)
        )
    elif name in (*VISIBILITIES, "private_class_method", "module_function"):
        for member in names:
            _apply_modifier(walker, member, name)
    elif name == "rescue_from" or _CALLBACK.fullmatch(name):
        _refer_to_methods(walker, node, [*names, *_symbols_given(walker, arguments, "if", "unless", "with")])
    elif name.startswith("validates"):
        _refer_to_methods(walker, node, [*names, *_symbols_given(walker, arguments, "if", "unless")])
    elif (
        name == "layout"
        and arguments.positional
        and ex.is_literal(walker.expressions[arguments.positional[0]], "Symbol")
    ):
        _refer_to_methods(walker, node, names)


def _symbols_given(walker: RubyWalker, arguments: Arguments, *keys: str) -> list[str]:
    """The names in some options, each of which may hold one or a list."""
    values = [arguments.named[key] for key in keys if key in arguments.named]
    lists = (walker.expressions[value] for value in values)
    values += [item for found in lists if type(found) is ex.Sequence for item in found.items]
    return list(filter(None, map(walker.text_of, values)))


def _refer_to_methods(walker: RubyWalker, node: Node, names: list[str]) -> None:
    for name in names:
        walker.refer(Role.READ, walker.member(walker.this(on_class=False), name, Space.CALLED), node, name)


def _read_require(walker: RubyWalker, name: str, written: Node, value: int) -> None:
    specifier, relative = walker.text_of(value), name == "require_relative"
    if specifier is None and (beside := _expanded_path(walker, written)):
        specifier, relative = beside, True
    if specifier:
        walker.refer(Role.IMPORT, walker.add(ex.Module("./" * relative + specifier)), written, specifier)


def _expanded_path(walker: RubyWalker, node: Node) -> str | None:
    """The path in `File.expand_path("a", __dir__)`, or with `__FILE__`."""
    found = re.fullmatch(r"""File\.expand_path\(["']([^"'#]+)["'], *(__dir__|__FILE__)\)""", walker.text(node))
    return None if found is None else found[1] if found[2] == "__dir__" else f"file/{found[1]}"


def _read_raise(walker: RubyWalker, raised: Node) -> None:
    if raised.type == "call" and walker.field_text(raised, "method") == "new":
        raised = raised.child_by_field_name("receiver") or raised
    if is_constant(raised):
        read_constant(walker, raised, Role.THROWS)


def _mix_in(walker: RubyWalker, how: str, receiver: int | None, written: list[Node]) -> None:
    """Read `include`, `extend` or `prepend`. `base.extend(X)` in an `included` hook counts as the module's own."""
    is_hook = walker.definitions[walker.method].name in _HOOKS
    in_hook = is_hook and receiver == walker.add(ex.Parameter(walker.method, 0))
    if not in_hook and (receiver is not None or walker.method or walker.foreign_self is not None):
        return
    for node in reversed(written):
        if node.type == "self" and walker.owner:
            mixin = walker.instance(walker.add(ex.Defined(walker.owner)))
        elif not is_constant(node):
            continue
        else:
            role = Role.IMPLEMENTS if walker.owner and walker.enclosing == walker.owner else None
            mixin = walker.instance(read_constant(walker, node, role, Space.TYPE))
        if not walker.owner or (how == "extend" and not in_hook):
            walker.extra_receivers = (mixin, *walker.extra_receivers)[:4]
        if not walker.owner:
            walker.bind("*", walker.add(ex.ClassOf(mixin)), local=False, exported=True)
            continue
        if how == "extend" or walker.in_singleton:
            mixin = walker.add(ex.ClassOf(mixin))
        elif how == "prepend":
            mixin = walker.add(ex.Super(mixin, walker.owner))
        if walker.text(node).endswith("ActiveSupport::Concern"):
            nested = walker.member(walker.add(ex.Defined(walker.owner)), "ClassMethods", Space.TYPE)
            mixin = walker.add(ex.ClassOf(walker.instance(nested)))
        walker.definitions[walker.owner].bases.insert(0, mixin)


def _apply_modifier(walker: RubyWalker, member: str, modifier: str) -> None:
    index = walker.declared.get((walker.owner, member, walker.in_singleton or modifier == "private_class_method"))
    if index is not None and modifier == "module_function":
        walker.definitions[index].flags |= Flag.BOTH_SIDES
    elif index is not None:
        walker.definitions[index].visibility = modifier.partition("_")[0]


def _define_attributes(walker: RubyWalker, node: Node, names: list[str], access: str, *, shared: bool) -> None:
    notes, flags = doc_comment(walker, node), Flag.BOTH_SIDES if shared else 0
    returns = _RETURNS.search(notes)
    for name in names:
        defined = define_attribute(walker, name, node, reads=access != "writer", writes=access != "reader", flags=flags)
        first = walker.definitions[defined[0]]
        first.doc = notes[:MAX_DOC]
        if returns:
            with walker.overriding(enclosing=defined[0]):
                first.type = TypeReader(walker, f"({returns[1] or returns[2]})", node).type()


def _define_generated(walker: RubyWalker, name: str, node: Node, result: int = UNKNOWN, *, static: bool = False) -> int:
    index = define_member(walker, name, "method", node, static=static or walker.in_singleton)
    walker.definitions[index].values.append(result)
    return index


def _declare_alias_method(walker: RubyWalker, node: Node, names: list[str], arguments: Arguments) -> None:
    if len(names) == 2:
        define_alias(walker, names[0], names[1], node)


# Delegation


def _define_delegator(walker: RubyWalker, node: Node, target: str, name: str, alias: str) -> None:
    this = walker.this(on_class=walker.in_singleton)
    if target.startswith("@"):
        receiver = walker.member(this, target)
    elif target in ("class", "self.class"):
        receiver = walker.add(ex.ClassOf(this))
    else:
        receiver = constant_named(walker, target) if target[:1].isupper() else walker.method_result(this, target)
    call = walker.call(walker.member(receiver, name, Space.CALLED), node, [walker.add(ex.Spread(UNKNOWN))], role=None)
    with walker.overriding(enclosing=_define_generated(walker, alias, node, call)):
        walker.refer(Role.CALL, call, node, name)


def _declare_def_delegators(walker: RubyWalker, node: Node, names: list[str], arguments: Arguments) -> None:
    if target := walker.text_of(arguments.positional[0]):
        for name in names[1:]:
            _define_delegator(walker, node, target, name, name)


def _declare_def_delegator(walker: RubyWalker, node: Node, names: list[str], arguments: Arguments) -> None:
    if len(names) > 1 and walker.text_of(arguments.positional[0]):
        _define_delegator(walker, node, names[0], names[1], names[-1])


def _declare_delegate(walker: RubyWalker, node: Node, names: list[str], arguments: Arguments) -> None:
    if target := walker.text_of(arguments.named.get("to", UNKNOWN)):
        prefix = f"{walker.text_of(arguments.named['prefix']) or target}_" if "prefix" in arguments.named else ""
        for name in names:
            _define_delegator(walker, node, target, name, prefix + name)


# Active Record


def _relation(walker: RubyWalker, record: int) -> int:
    return walker.instance(constant_named(walker, "::ActiveRecord::Relation"), (record,))


def _declare_scope(walker: RubyWalker, node: Node, names: list[str], arguments: Arguments) -> None:
    if len(arguments.positional) == 2 and BLOCK not in arguments.named:
        _define_generated(walker, names[0], node, _relation(walker, walker.this(on_class=False)), static=True)


def _define_association(
    walker: RubyWalker, node: Node, name: str, singular: str, arguments: Arguments
) -> tuple[int, int]:
    """Define an association's reader and writer. Return the reader, and a record of the associated class."""
    options = {key: walker.text_of(value) for key, value in arguments.named.items()}
    _define_generated(walker, f"{name}=", node)
    reader = _define_generated(walker, name, node)
    if "polymorphic" in options or ("source" in options and "class_name" not in options):
        return reader, UNKNOWN
    named = options.get("class_name") or camel_case(singular)
    with walker.overriding(enclosing=reader):
        walker.refer(Role.READ, constant_named(walker, named), node, name)
    return reader, conventional_instance(walker, named)


def _declare_belongs_to(walker: RubyWalker, node: Node, names: list[str], arguments: Arguments) -> None:
    reader, record = _define_association(walker, node, names[0], names[0], arguments)
    walker.definitions[reader].values = [record]


def _declare_has_many(walker: RubyWalker, node: Node, names: list[str], arguments: Arguments) -> None:
    reader, record = _define_association(walker, node, names[0], singular_of(names[0]), arguments)
    walker.definitions[reader].values = [_relation(walker, record)]


# The calls in a class's body that declare methods. `names` holds the call's symbol and string arguments.
_DECLARING_CALLS = {
    "alias_method": _declare_alias_method,
    "belongs_to": _declare_belongs_to,
    "def_delegator": _declare_def_delegator,
    "def_delegators": _declare_def_delegators,
    "delegate": _declare_delegate,
    "has_and_belongs_to_many": _declare_has_many,
    "has_many": _declare_has_many,
    "has_one": _declare_belongs_to,
    "scope": _declare_scope,
}
