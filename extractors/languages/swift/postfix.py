"""Walks Swift's names and the members, calls and subscripts that follow them.

The grammar reads `a + b.count()` as `(a + b).count()`. So a chain is taken apart into its start and its suffixes. If it
starts with an operator, that operator's handler hands the suffixes on to its last operand.
"""

from collections.abc import Sequence

from msgspec.structs import replace
from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import Parameter, Role
from extractors.languages.lookups import READS
from extractors.languages.swift.calls import POSTFIX, invoke, is_implicit_member, is_subscript, labels_only
from extractors.languages.swift.syntax import child_of, children_of, tokens
from extractors.languages.swift.types import type_of
from extractors.languages.swift.walker import SwiftWalker
from extractors.writer import MAX_NAME

ARITHMETIC = ("additive_expression", "multiplicative_expression", "bitwise_operation", "infix_expression")
TESTS = ("comparison_expression", "equality_expression", "conjunction_expression", "disjunction_expression")
UNARY = ("try_expression", "await_expression", "prefix_expression", "open_start_range_expression")
BINARY = frozenset({*ARITHMETIC, *TESTS, "nil_coalescing_expression", "range_expression"})
_OPERATORS = BINARY | {*UNARY, "ternary_expression"}
_UNWRAPS = ("?", "!", "bang")
_MAX_SHORTHAND = 20  # the highest `$n`


def on_chain(walker: SwiftWalker, node: Node) -> int:
    return operand(walker, node, walker.context(node).expected)


def operand(walker: SwiftWalker, node: Node | None, expected: int, outer: Sequence[Node] = ()) -> int:
    """The value of an expression with the suffixes `outer` after it."""
    if node is None:
        return UNKNOWN
    awaiting = walker.awaiting
    if walker.source.endswith(b"await ", 0, node.start_byte):  # by the text, since `spelling` may hide the keyword
        walker.awaiting = walker.scope
    value = _chain(walker, *take_apart(node, outer), expected)
    walker.awaiting = awaiting
    return value


def take_apart(node: Node, outer: Sequence[Node]) -> tuple[Node, list[Node]]:
    """The start of a chain and its suffixes. A `?` or `!` is one too, unless a call follows it."""
    suffixes = list(reversed(outer))
    while node.type in POSTFIX and (parts := tokens(node)):
        for part in reversed(parts[1:]):
            is_called = suffixes and suffixes[-1].type == "call_suffix"
            if part.type.endswith("_suffix") or (part.type in _UNWRAPS and not is_called):
                suffixes.append(part)
        node = parts[0]
    return node, suffixes[::-1]


def _chain(walker: SwiftWalker, node: Node, suffixes: Sequence[Node], expected: int) -> int:
    kind = node.type
    if kind == "simple_identifier":
        return _from_name(walker, node, suffixes)
    if is_implicit_member(node):
        return _follow(walker, *_member(walker, walker.class_of(expected), node.children[-1], suffixes, 0), suffixes)
    if kind in _OPERATORS:
        return walker.visit_as(node, expected, suffixes)
    if kind == "key_path_expression":
        return _key_path(walker, node, suffixes)
    if kind == "array_type":
        return _follow(walker, _array_or_type(walker, node), 0, suffixes, node)
    if kind in ("array_literal", "dictionary_literal") and suffixes and _names_type(walker, suffixes[0]):
        return _follow(walker, walker.class_of(_collection_type(walker, node)), 0, suffixes, node)
    is_whole = all(suffix.type in _UNWRAPS for suffix in suffixes)
    return _follow(walker, walker.visit_as(node, expected if is_whole else UNKNOWN), 0, suffixes, node)


def _call_end(suffixes: Sequence[Node], start: int) -> int:
    """Where the call that starts at a suffix ends: its closures may be a suffix of their own. `start` if it is none."""
    if start >= len(suffixes) or suffixes[start].type != "call_suffix":
        return start
    if is_subscript(suffixes[start]) or labels_only(suffixes[start]):
        return start
    following = suffixes[start + 1] if start + 1 < len(suffixes) else None
    trails = (
        following is not None and following.type == "call_suffix" and following.children[0].type == "lambda_literal"
    )
    return start + 1 + trails


def _from_name(walker: SwiftWalker, node: Node, suffixes: Sequence[Node]) -> int:
    name, end = walker.identifier(node), _call_end(suffixes, 0)
    if name == "defer" and end:
        return walker.descend(suffixes[0])
    if name == "type" and end and walker.text(suffixes[0]).startswith("(of:"):
        argument = walker.first_part(walker.first_part(suffixes[0]))
        return _follow(walker, walker.class_of(walker.visit_field(argument, "value") if argument else 0), 1, suffixes)
    if (local := _local(walker, name)) is not None:
        if end and type(bound := walker.expressions[local]) is ex.Without:  # the call goes to what was unwrapped
            local = bound.value
        return _follow(walker, local, 0, suffixes, node)
    name = name.removeprefix("$")  # a property wrapper's projection stands for the property
    # A capitalised callee is a type, which no external base is to be credited with.
    space = Space.CALLED if end and not name[:1].isupper() else Space.VALUE
    value = walker.name(name, space)
    if (narrowed := walker.locals.get("<where Self>")) and not name[:1].isupper():
        value = walker.first_of(value, walker.member(narrowed, name, space))
    return _follow(walker, *_use(walker, value, node, suffixes, 0), suffixes)


def _local(walker: SwiftWalker, name: str) -> int | None:
    """A local variable, a type parameter, or a closure's `$0`."""
    definition = walker.definitions[walker.scope]
    if name[:1] == "$" and name[1:].isdecimal():
        if definition.kind != "lambda" or len(name) > _MAX_SHORTHAND or int(name[1:]) > _MAX_SHORTHAND:
            return UNKNOWN
        definition.parameters += [Parameter("_") for _ in range(len(definition.parameters), int(name[1:]) + 1)]
        return walker.add(ex.Parameter(walker.scope, int(name[1:])))
    if (named_type := walker.locals.get(f"<{name}>")) is not None:
        return walker.class_of(named_type)
    return UNKNOWN if name == "_" else walker.locals.get(name.removeprefix("$"))


def _use(walker: SwiftWalker, named: int, at: Node, suffixes: Sequence[Node], start: int) -> tuple[int, int]:
    """Call or read a name. Returns the value, and the position of the first suffix that is left."""
    if (end := _call_end(suffixes, start)) > start:
        return invoke(walker, named, at, suffixes[start:end]), end
    if start < len(suffixes) and (count := labels_only(suffixes[start])):
        if type(plain := walker.expressions[named]) is ex.Name or type(plain) is ex.Member:
            named = walker.add(replace(plain, space=Space.CALLED))
        named, start = walker.add(ex.Only(named, walker.add(ex.Signature((UNKNOWN,) * count, UNKNOWN)))), start + 1
    return walker.refer(Role.READ, named, at, walker.identifier(at).removeprefix("$")[:MAX_NAME]), start


def _member(walker: SwiftWalker, owner: int, at: Node, suffixes: Sequence[Node], start: int) -> tuple[int, int]:
    name = walker.identifier(at).removeprefix("$")
    if name == "self":
        return owner, start
    if name.isdecimal():
        return owner and walker.add(ex.Index(owner, walker.literal("Int", name))), start
    is_self = owner and owner == walker.locals.get("self")
    if name == "init":
        made = walker.class_of(walker.locals.get("<Self>", UNKNOWN)) if is_self else owner
        return _use(walker, made, at, suffixes, start) if _call_end(suffixes, start) > start else (made, start)
    space = Space.CALLED if _call_end(suffixes, start) > start and not name[:1].isupper() else Space.VALUE
    member = walker.member(owner, name, space)
    if is_self and (narrowed := walker.locals.get("<where Self>")):
        member = walker.first_of(member, walker.member(narrowed, name, space))
    return _use(walker, member, at, suffixes, start)


def _follow(walker: SwiftWalker, value: int, start: int, suffixes: Sequence[Node], at: Node | None = None) -> int:
    """Apply the suffixes from `start` on. `at` names the value, in case the first of them calls it."""
    while start < len(suffixes):
        suffix = suffixes[start]
        if suffix.type == "navigation_suffix":
            value, start = _member(walker, value, suffix.children[-1], suffixes, start + 1)
        elif (end := _call_end(suffixes, start)) > start:
            is_named = at is not None and at.type in ("simple_identifier", "user_type")
            value = invoke(walker, value, at or suffix, suffixes[start:end], Role.CALL if is_named else None)
            start = end
        else:
            if suffix.type in _UNWRAPS:
                value = value if value == walker.locals.get("self") else walker.unwrapped(value)
            elif is_subscript(suffix):
                value = _subscript(walker, value, suffix)
            start += 1
        at = None
    return value


def _subscript(walker: SwiftWalker, owner: int, suffix: Node) -> int:
    """Only the repository's own subscripts get an edge. One of `environment` is noted for `pipeline/frameworks`."""
    call = invoke(walker, walker.member(owner, "subscript", Space.CALLED), suffix, [suffix], None)
    written = walker.expressions[call]
    walker.refer(Role.IMPLIED, call, suffix, "subscript")
    if ex.name_of(walker.expressions[owner]) == "environment" and type(written) is ex.Call and written.arguments:
        walker.refer(Role.READ, walker.add(ex.Tuple((owner, written.arguments[0]))), suffix, READS)
    return call


def _names_type(walker: SwiftWalker, suffix: Node) -> bool:
    """Whether the brackets before a suffix are a type, as in `[Cart]()` and `[Cart].self`."""
    return _call_end([suffix], 0) > 0 or (suffix.type == "navigation_suffix" and walker.text(suffix) == ".self")


def _array_or_type(walker: SwiftWalker, node: Node) -> int:
    """Before a member, the grammar takes `[cart.item]` for a type too."""
    names = children_of(walker.first_part(node), "type_identifier")
    if not names or walker.text(names[-1])[:1].isupper():
        return walker.class_of(type_of(walker, node))
    value = _from_name(walker, names[0], ())
    for name in names[1:]:
        value, _ = _member(walker, value, name, (), 0)
    return walker.add(ex.Sequence("Array", (value,)))


def _collection_type(walker: SwiftWalker, node: Node) -> int:
    if node.type not in ("array_literal", "dictionary_literal"):
        return walker.instance(walker.visit(node))
    name = "Array" if node.type == "array_literal" else "Dictionary"
    return walker.builtin(name, *(_collection_type(walker, part) for part in walker.parts(node)))


def _key_path(walker: SwiftWalker, node: Node, suffixes: Sequence[Node]) -> int:
    """`\\.price` is read as the closure `{ $0.price }`."""
    root = child_of(node, "type_identifier")
    declared = walker.instance(walker.name(walker.identifier(root), Space.TYPE)) if root else UNKNOWN
    index = walker.define("", "lambda", node)
    with walker.inside(index) as definition:
        definition.parameters.append(Parameter("_", walker.locals.get(f"<{walker.identifier(root)}>", declared)))
        definition.values = [_follow(walker, walker.add(ex.Parameter(index, 0)), 0, suffixes)]
    return walker.add(ex.Defined(index))


def on_constructor_expression(walker: SwiftWalker, node: Node) -> int:
    """A call of a type with type arguments: `Box<Int>(1)`."""
    written = node.child_by_field_name("constructed_type")
    names = [part for part in walker.parts(written) if part.type == "type_identifier"]
    made = walker.class_of(type_of(walker, written, None))
    for argument in walker.parts(child_of(written, "type_arguments")):
        type_of(walker, argument)
    return invoke(walker, made, names[-1] if names else node, walker.parts(node)[1:], Role.CALL if names else None)


def on_macro_invocation(walker: SwiftWalker, node: Node) -> int:
    """`#expect(...)`. `#require(value)` gives its value."""
    name, suffix = child_of(node, "simple_identifier"), child_of(node, "call_suffix")
    if name is None or suffix is None:
        return UNKNOWN
    call = invoke(walker, walker.name(walker.identifier(name)), name, [suffix])
    written = walker.expressions[call]
    assert type(written) is ex.Call
    return written.arguments[0] if walker.text(name) == "require" and written.arguments else call
