"""Reads object literals and JSX elements. Each becomes a hidden `object` definition, whose functions are nodes."""

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN
from extractors.facts import Flag, Role
from extractors.languages.typescript.classes import define_member, receiver_locals
from extractors.languages.typescript.declarations import declare, describe_declaration
from extractors.languages.typescript.functions import own_name, read_function
from extractors.languages.typescript.syntax import FUNCTIONS, last_name, member_name, unwrapped
from extractors.languages.typescript.walker import TypeScriptWalker
from extractors.writer import MAX_ITEMS

ANCHOR = "<a href>"  # the name of the reference that records a link's address
_OPERATIONS = ("query", "infiniteQuery", "mutation", "subscription")


# Object literals


def on_object(walker: TypeScriptWalker, node: Node) -> int:
    holder = walker.definitions[walker.holder]
    held = walker.holder and holder.kind != "type"
    index = walker.define("", "object", node, parent=walker.holder if held else None)
    in_variable = holder.kind in ("constant", "variable")
    walker.awaiting_type[index] = define_properties(walker, index, node, visible=in_variable)
    return walker.add(ex.Defined(index))


def define_properties(
    walker: TypeScriptWalker, owner: int, node: Node, *, visible: bool = False
) -> list[tuple[str, int]]:
    """Define an object literal's members, and return those that can take an expected type."""
    typed: list[tuple[str, int]] = []
    parts = walker.parts(node)
    visible = visible and len(parts) <= MAX_ITEMS and _parent_type(node) == "variable_declarator"
    for part in parts:
        kind, written = part.type, part.child_by_field_name("value")
        function = unwrapped(walker, written)
        if kind == "spread_element":
            walker.definitions[owner].bases.insert(0, walker.visit_first(part))
            continue
        if kind == "method_definition":
            index = define_member(walker, owner, part, 0, {}, [])
            name, value = walker.definitions[index].name, walker.add(ex.Defined(index))
            walker.awaiting_type[index] = []
        elif function is not None and function.type in FUNCTIONS:
            name = member_name(walker, part.child(0))
            value = define_method(walker, owner, name, part, function)
        else:
            name = member_name(walker, part.child_by_field_name("key") or part)
            shown = visible or has_methods(walker, function) or _holds_operations(walker, function)
            value = _define_property(walker, owner, name, part, written or part, 0 if shown else Flag.HIDDEN)
        if isinstance(walker.expressions[value], (ex.Defined, ex.Sequence)):
            typed.append((name, value))
    return typed


def has_methods(walker: TypeScriptWalker, node: Node | None, depth: int = 3) -> bool:
    """Whether a node is an object literal that holds a function, at most `depth` levels down."""
    node = unwrapped(walker, node)
    if node is None or node.type != "object" or not depth:
        return False
    for part in node.named_children:
        value = part.child_by_field_name("value")
        if part.type == "method_definition" or (value and value.type in FUNCTIONS):
            return True
        if has_methods(walker, value, depth - 1):
            return True
    return False


def _is_operation(walker: TypeScriptWalker, node: Node | None) -> bool:
    """Whether a node defines an operation of an API, as `procedure.query(() => ...)` and `build.query({ ... })` do."""
    callee = node.child(0) if node is not None and node.type == "call_expression" else None
    if node is None or callee is None or walker.field_text(callee, "property") not in _OPERATIONS:
        return False
    given = walker.first_part(node.child_by_field_name("arguments"))
    if given is None or given.type in ("identifier", "member_expression"):
        return given is not None and "procedure" in walker.text(callee).partition("(")[0].lower()
    return given.type in FUNCTIONS or (has_methods(walker, given, 1) and callee.children[0].type == "identifier")


def _holds_operations(walker: TypeScriptWalker, node: Node | None, depth: int = 4) -> bool:
    """Whether a node is an operation, or an object of them, which may be wrapped in a call such as `router({...})`."""
    if node is None or not depth or node.type not in ("call_expression", "object"):
        return False
    if node.type == "object":
        values = (part.child_by_field_name("value") for part in node.named_children)
        return any(_holds_operations(walker, value, depth - 1) for value in values)
    given = walker.first_part(node.child_by_field_name("arguments"))
    is_wrapper = given is not None and given.type == "object"
    return _is_operation(walker, node) or (is_wrapper and _holds_operations(walker, given, depth))


def _parent_type(node: Node) -> str:
    """The node type of the parent, looking through casts."""
    parent = node.parent
    while parent is not None and parent.type in ("as_expression", "satisfies_expression"):
        parent = parent.parent
    return parent.type if parent else ""


def define_method(walker: TypeScriptWalker, owner: int, name: str, whole: Node, function: Node, flags: int = 0) -> int:
    index = declare(walker, name, "method", whole, flags, owner)
    describe_declaration(walker, index, whole, function.child_by_field_name("body"))
    own = own_name(walker, index, function)
    if walker.definitions[owner].kind in ("function", "method"):
        own["this"] = walker.add(ex.Defined(owner))
    elif function.type != "arrow_function":
        own |= receiver_locals(walker, owner, static=bool(flags & Flag.STATIC))
    walker.awaiting_type[index] = []
    return read_function(walker, index, function, own)


def _define_property(
    walker: TypeScriptWalker, owner: int, name: str, whole: Node, written: Node | None, flags: int
) -> int:
    index, outer = declare(walker, name, "field", whole, flags, owner), walker.holder
    if not flags:
        describe_declaration(walker, index, whole, None if written == whole else written)
        walker.holder = index
    if not flags and _is_operation(walker, written):  # like a method, it encloses its code
        with walker.enclosed_by(index, index):
            value = walker.visit(written)
    else:
        value = walker.visit(written)
    walker.holder = outer
    walker.definitions[index].values.append(value)
    return value


# JSX


def on_jsx_element(walker: TypeScriptWalker, node: Node) -> int:
    """A component is treated as a call with one argument: an object of its attributes and its `children`."""
    tag = node.child_by_field_name("open_tag") or node
    name_node = tag.child_by_field_name("name")
    name = walker.text(name_node)
    attributes = tag.children_by_field_name("attribute")
    content = [] if tag == node else walker.parts(node)[1:]
    if name_node is None or ("." not in name and (name[:1].islower() or ":" in name)):
        return _read_html_element(walker, name, attributes, content)
    props, typed = walker.define("", "object", node), []
    for attribute in attributes:
        parts = walker.parts(attribute)
        if attribute.type == "jsx_attribute" and parts:
            key = walker.text(parts[0])
            value = _define_property(walker, props, key, attribute, parts[1] if len(parts) > 1 else None, Flag.HIDDEN)
            typed.append((key, value))
        elif parts:
            walker.definitions[props].bases.insert(0, walker.visit_first(parts[0]))
    if children := [value for part in content if (value := walker.visit(part))]:
        index = walker.define("children", "field", node, Flag.HIDDEN, props)
        walker.definitions[index].values = children[:MAX_ITEMS]
        typed.append(("children", children[0]))
    walker.awaiting_type[props] = [
        pair for pair in typed if isinstance(walker.expressions[pair[1]], (ex.Defined, ex.Sequence))
    ]
    if name_node.type == "member_expression" and (head := name.partition(".")[0]) not in walker.locals:
        walker.refer(Role.READ, walker.name(head), name_node, head)
    component, at = walker.dotted(name), last_name(walker, name_node)
    return walker.call(component, at, [walker.add(ex.Defined(props))], role=Role.RENDERS)


def _read_html_element(walker: TypeScriptWalker, tag: str, attributes: list[Node], content: list[Node]) -> int:
    """An HTML element or a fragment is treated as the tuple of its children."""
    for attribute in attributes:
        if tag == "a" and len(parts := walker.parts(attribute)) == 2 and walker.text(parts[0]) == "href":
            walker.refer(Role.READ, walker.add(ex.Template((walker.visit(parts[1]),))), attribute, ANCHOR)
        else:
            walker.visit(attribute)
    children = [value for part in content if (value := walker.visit(part))]
    is_empty = not tag and all(part.type == "jsx_closing_element" for part in content)
    return UNKNOWN if is_empty else walker.add(ex.Tuple(tuple(children[:MAX_ITEMS])))
