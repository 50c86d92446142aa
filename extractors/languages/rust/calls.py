"""Reads Rust's calls and struct literals, and infers what a collection holds from how it is filled."""

from tree_sitter import Node

from extractors.expressions import UNKNOWN, Space
from extractors.facts import Role
from extractors.languages.rust.expressions import refer_to_owner, values_in
from extractors.languages.rust.patterns import PRELUDE_VARIANTS, element_of, item_of
from extractors.languages.rust.types import GENERIC, POINTERS, last_name, path_of, read_type_arguments
from extractors.languages.rust.walker import RustWalker

_SEQUENCES = ("Vec", "VecDeque", "HashSet", "BTreeSet", "BinaryHeap")
_MAPS = ("HashMap", "BTreeMap")
_FILLERS = {("push", 1), ("push_back", 1), ("push_front", 1), ("insert", 1), ("insert", 2)}


def on_call_expression(walker: RustWalker, node: Node) -> int:
    function, written = node.child_by_field_name("function"), None
    if function is not None and function.type == "generic_function":
        written = function.child_by_field_name("type_arguments")
        function = function.child_by_field_name("function")
    if function is None:
        return walker.descend(node)
    if function.type == "field_expression":
        return _method_call(walker, function, node, written)
    is_path = function.type in ("identifier", "scoped_identifier")
    callee = path_of(walker, function, Space.CALLED) if is_path else walker.visit(function)
    refer_to_owner(walker, function)
    at, arguments = last_name(function), values_in(walker, node.child_by_field_name("arguments"))
    name, made = walker.text(at), walker.field_text(function, "path").rpartition("::")[2]
    if made in POINTERS and len(arguments) == 1 and walker.closure_of(arguments[0]):
        walker.call(callee, at)
        return arguments[0]  # so that the closure learns what its context expects
    role = None if function == at and name in PRELUDE_VARIANTS else Role.CALL
    call = walker.call(callee, at, arguments, (), read_type_arguments(walker, written, Role.TYPE_HINT), role)
    if name == "Err":
        walker.incomplete[call] = ""
    elif name in ("new", "with_capacity", "default") and (made in _SEQUENCES or made in _MAPS):
        walker.incomplete[call] = made
    return call


def _method_call(walker: RustWalker, function: Node, node: Node, written: Node | None) -> int:
    owner = walker.visit_field(function, "value")
    at = function.child_by_field_name("field") or function
    name, arguments = walker.text(at), values_in(walker, node.child_by_field_name("arguments"))
    callee = walker.member(owner, name, Space.VALUE if name.isdecimal() else Space.CALLED)
    given = read_type_arguments(walker, written, Role.TYPE_HINT)
    if name == "collect" and len(given) == 1:
        given = [with_inferred_items(walker, given[0], walker.parts(written)[0], owner)]
    if (container := walker.incomplete.get(owner)) and (name, len(arguments)) in _FILLERS and all(arguments):
        items = arguments if container in _MAPS else arguments[-1:]
        walker.completed[owner] = _container(walker, container, items)
    elif container in _MAPS and name == "entry" and len(arguments) == 1:
        walker.completed.setdefault(owner, _container(walker, container, [*arguments, UNKNOWN]))
    call = walker.call(callee, at, arguments, (), given)
    # Pin-project's `project()` has the fields of its receiver.
    return walker.first_of(call, owner) if name == "project" and not arguments else call


def _container(walker: RustWalker, name: str, items: list[int]) -> int:
    return walker.instance(walker.standard("vec" if name == "Vec" else "collections", name), items)


def with_inferred_items(walker: RustWalker, declared: int, node: Node | None, source: int) -> int:
    """Fill in the `_` of `Vec<_>` or `HashMap<_, _>` from the items of `source`."""
    if node is None or node.type not in GENERIC:
        return declared
    name, holes = walker.text(last_name(node)), walker.field_text(node, "type_arguments")
    if name in _SEQUENCES and holes == "<_>":
        return _container(walker, name, [element_of(walker, source)])
    if name in _MAPS and holes == "<_, _>":
        return _container(walker, name, [item_of(walker, element_of(walker, source), position) for position in (0, 1)])
    return declared


def on_struct_expression(walker: RustWalker, node: Node) -> int:
    path = node.child_by_field_name("name")
    if path is None:
        return walker.descend(node)
    callee = path_of(walker, path, Space.VALUE)
    made, fields = walker.instance(callee), dict[str, int]()
    for field in walker.parts(node.child_by_field_name("body")):
        name = field.child_by_field_name("field") or field
        if field.type in ("field_initializer", "shorthand_field_initializer"):
            parts = walker.parts(field)
            fields[walker.text(name)] = walker.visit(parts[-1]) if parts else UNKNOWN
            walker.refer(Role.READ, walker.member(made, walker.text(name)), name)
        elif field.type == "base_field_initializer":
            walker.descend(field)
    return walker.call(callee, last_name(path), list(fields.values()), list(fields))
