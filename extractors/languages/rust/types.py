"""Turns Rust's paths, types, bounds and generic parameters into expressions.

Paths and types contain each other, as in `<Vec<T> as Trait>::new`. A reference or pointer is treated as its target.
"""

from collections import defaultdict
from collections.abc import Iterator

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import Role
from extractors.languages.rust.modules import crate_or_root_item, module_above, path_start
from extractors.languages.rust.walker import RustWalker

_SCOPED = ("scoped_identifier", "scoped_type_identifier")
GENERIC = ("generic_type", "generic_type_with_turbofish")
_NAMES = ("identifier", "type_identifier", "primitive_type", "self", "super", "crate")
POINTERS = ("Box", "Arc", "Rc")
_MARKERS = frozenset({"Send", "Sync", "Sized", "Unpin", "Copy", "Eq", "UnwindSafe", "RefUnwindSafe"})
_WRAPPED = {"reference_type": "type", "pointer_type": "type", "higher_ranked_trait_bound": "type"}
_BOUNDED = ("bounded_type", "dynamic_type", "abstract_type", "trait_bounds")
_NO_TYPES = ("lifetime", "removed_trait_bound", "use_bounds", "type_binding", "trait_bounds", "attribute_item")
# A trait's associated types are treated as extra type parameters. These are put first among them, so that a bound such
# as `Iterator<Item = T>` can give just this one.
_MAIN_ASSOCIATED = ("Item", "Output", "Target")


# Paths


def last_name(node: Node) -> Node:
    """The name that a path is known by: `c` in `a::b::c<T>`."""
    while node.type in _SCOPED or node.type in GENERIC:
        inner = node.child_by_field_name("name" if node.type in _SCOPED else "type")
        if inner is None:
            break
        node = inner
    return node


def path_of(walker: RustWalker, node: Node | None, space: int) -> int:
    if node is None:
        return UNKNOWN
    if node.type in GENERIC:
        return path_of(walker, node.child_by_field_name("type"), space)
    if node.type not in _SCOPED:
        name = walker.text(node)
        return walker.locals[name] if name in walker.locals else walker.name(name, space)
    owner, name = node.child_by_field_name("path"), walker.field_text(node, "name")
    if owner is None:
        return crate_or_root_item(walker, name)
    if name == "super":
        return module_above(walker, walker.text(node).count("super"))
    if owner.type == "bracketed_type":
        return _qualified_path(walker, owner, name, space)
    if space == Space.TYPE and (associated := walker.locals.get(f"{walker.text(owner)}::{name}")):
        return associated
    return walker.member(path_owner(walker, owner), name, space)


def path_owner(walker: RustWalker, node: Node) -> int:
    """The expression for what stands before `::`, which is a module or a type."""
    if node.type in _SCOPED:
        return path_of(walker, node, Space.TYPE)
    if node.type not in _NAMES:
        return walker.add(ex.ClassOf(type_of(walker, node, None)))
    name = walker.text(node)
    if name[:1].isupper():
        return path_of(walker, node, Space.TYPE)
    return path_start(walker, name)


def _qualified_path(walker: RustWalker, bracketed: Node, name: str, space: int) -> int:
    """The expression for `<T as Trait>::name`."""
    inner = walker.first_part(bracketed)
    sides = walker.parts(inner) if inner is not None and inner.type == "qualified_type" else walker.parts(bracketed)
    classes = (walker.add(ex.ClassOf(type_of(walker, side, None))) for side in sides)
    return walker.first_of(*(walker.member(cls, name, space) for cls in classes))


def macro_path(walker: RustWalker, node: Node) -> int:
    """The macro that a path names. Macros have a namespace of their own, so their names are kept with the `!`."""
    name, owner = f"{walker.text(last_name(node))}!", node.child_by_field_name("path")
    if owner is not None:
        return walker.member(path_owner(walker, owner), name, Space.CALLED)
    return walker.first_of(walker.name(name, Space.CALLED), walker.add(ex.Module(name)))


# Types


def type_of(walker: RustWalker, node: Node | None, role: int | None = Role.TYPE_HINT) -> int:
    """An instance of the written type. It also records references to the names in it, unless `role` is None."""
    if node is None:
        return UNKNOWN
    kind = node.type
    if kind in _WRAPPED:
        return type_of(walker, node.child_by_field_name(_WRAPPED[kind]), role)
    if kind == "primitive_type":
        return walker.literal(walker.text(node))
    if kind in ("type_identifier", "identifier") or kind in _SCOPED or kind in GENERIC:
        return named_type(walker, node, role)
    if kind in _BOUNDED:
        return type_with_bounds(walker, list(bounds_in(walker, node)), role)
    if kind == "array_type":
        return walker.add(ex.Sequence("slice", (type_of(walker, node.child_by_field_name("element"), role),)))
    if kind == "tuple_type":
        items = tuple(type_of(walker, item, role) for item in walker.parts(node))
        in_parentheses = len(items) == 1 and all(child.type != "," for child in node.children)
        return items[0] if in_parentheses else walker.add(ex.Tuple(items))
    if kind == "function_type":
        taken = [p.child_by_field_name("type") or p for p in walker.parts(node.child_by_field_name("parameters"))]
        result = type_of(walker, node.child_by_field_name("return_type"), role)
        return walker.add(ex.Signature(tuple(type_of(walker, item, role) for item in taken), result))
    return UNKNOWN


def named_type(walker: RustWalker, node: Node, role: int | None, associated: tuple[int, ...] = ()) -> int:
    name_node = last_name(node)
    name = walker.text(name_node)
    if name == "_":
        return UNKNOWN
    named = path_of(walker, node, Space.TYPE)
    inner_role = None if role is None else Role.TYPE_HINT
    arguments = (*read_type_arguments(walker, node.child_by_field_name("type_arguments"), inner_role), *associated)
    made = walker.instance(named, arguments)
    if role is not None and walker.text(node) not in walker.locals:
        walker.refer(role, named, name_node, name)
    if name in POINTERS and arguments and type(walker.expressions[arguments[0]]) is ex.Signature:
        return arguments[0]
    if name == "Result" and arguments:  # by convention, another crate's `Result<T>` is an alias of the standard one
        return walker.first_of(made, walker.instance(walker.standard("result", "Result"), arguments))
    return made


def read_type_arguments(walker: RustWalker, node: Node | None, role: int | None) -> list[int]:
    parts = walker.parts(node)
    arguments = [type_of(walker, part, role) for part in parts if part.type not in _NO_TYPES]
    for binding in parts:
        if binding.type == "type_binding":
            given = type_of(walker, binding.child_by_field_name("type"), role)
            if walker.field_text(binding, "name") in _MAIN_ASSOCIATED:
                arguments.append(given)
    return arguments


def future_of(walker: RustWalker, output: int) -> int:
    return walker.instance(walker.standard("future", "Future"), (output,))


# Bounds and generic parameters


def bounds_in(walker: RustWalker, node: Node | None) -> Iterator[Node]:
    for part in walker.parts(node):
        if part.type in _BOUNDED:
            yield from bounds_in(walker, part)
        elif part.type not in _NO_TYPES and part.type != "type_parameters":
            yield part


def type_with_bounds(walker: RustWalker, bounds: list[Node], role: int | None) -> int:
    """A type with several bounds is treated as an unnamed trait that extends them all."""
    types = [type_of(walker, bound, role) for bound in bounds if walker.text(bound) not in _MARKERS]
    types = [found for found in types if type(walker.expressions[found]) is ex.Signature] or types
    if len(types) < 2 or type(walker.expressions[types[0]]) is ex.Signature:
        return types[0] if types else UNKNOWN
    index = walker.define("", "trait", bounds[0])
    walker.definitions[index].bases = types
    return walker.instance(walker.add(ex.Defined(index)))


def declare_type_parameter(walker: RustWalker, owner: int, name: str, node: Node) -> int:
    index = walker.define("", "type_parameter", node, parent=owner)
    walker.definitions[owner].type_parameters.append(index)
    walker.locals[name] = walker.add(ex.Defined(index))
    return index


def declare_generics(walker: RustWalker, owner: int, node: Node) -> None:
    """Declare an item's type parameters, with the bounds of its `where` clause too."""
    declared = [
        (walker.field_text(part, "name"), part)
        for part in walker.parts(node.child_by_field_name("type_parameters"))
        if part.type in ("type_parameter", "const_parameter")
    ]
    indexes = [declare_type_parameter(walker, owner, name, part) for name, part in declared]
    where: dict[str, list[Node]] = defaultdict(list)
    for clause in node.named_children:
        for predicate in walker.parts(clause) if clause.type == "where_clause" else ():
            left = walker.field_text(predicate, "left").rpartition("> ")[2]
            where[left] += bounds_in(walker, predicate.child_by_field_name("bounds"))
    for index, (name, part) in zip(indexes, declared, strict=True):
        bounds = [*bounds_in(walker, part.child_by_field_name("bounds")), *where.pop(name, ())]
        walker.definitions[index].type = type_with_bounds(walker, bounds, Role.TYPE_HINT)
        if default := type_of(walker, part.child_by_field_name("default_type")):
            walker.definitions[index].values.append(default)
    for left, bounds in where.items():
        bound = type_with_bounds(walker, bounds, Role.TYPE_HINT)
        if bound and "::" in left and left not in walker.locals:
            walker.locals[left] = walker.add(ex.ClassOf(bound))


def associated_order(name: str) -> tuple[bool, str]:
    return name not in _MAIN_ASSOCIATED, name
