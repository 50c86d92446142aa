"""Reads what a file takes from others: its namespace, its `use` declarations and the files that it includes."""

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import FILE, Role
from extractors.languages.php.layout import INCLUDE
from extractors.languages.php.walker import PhpWalker

_SPACES = {"function": Space.CALLED, "const": Space.VALUE}


def on_namespace_definition(walker: PhpWalker, node: Node) -> int:
    """Without braces, a namespace lasts until the next one."""
    name = walker.field_text(node, "name")
    walker.namespace, walker.imports = name.split("\\") if name else [], {}
    scope = walker.define(".".join(walker.namespace), "namespace", node, parent=FILE) if name else FILE
    walker.scope = walker.namespace_scope = scope
    return walker.visit_field(node, "body")


def on_namespace_use_declaration(walker: PhpWalker, node: Node) -> int:
    group = node.child_by_field_name("body")
    prefix = "" if group is None else walker.text(walker.first_part(node))
    for clause in walker.parts(group or node):
        if clause.type == "namespace_use_clause" and (name := walker.first_part(clause)) is not None:
            words = (child.type for child in (*node.children[:2], *clause.children[:1]))
            space = next((_SPACES[word] for word in words if word in _SPACES), Space.TYPE)
            segments = [part for part in f"{prefix}\\{walker.text(name)}".split("\\") if part] or [""]
            walker.imports[space, (walker.field_text(clause, "alias") or segments[-1]).lower()] = segments
            walker.refer(Role.IMPORT, walker.global_name(segments, space), name, "\\".join(segments))
    return UNKNOWN


def on_include_expression(walker: PhpWalker, node: Node) -> int:
    """An include with a computed path or a URL is `dynamic_value` in `unresolved`."""
    value = walker.visit_first(node)
    path = _path(walker, value)
    if path and "://" in path:  # a URL is no file of the repository, and may hold a password
        path = None
    walker.refer(Role.IMPORT, walker.add(ex.Module(path, INCLUDE)) if path else UNKNOWN, node, path or "include")
    return UNKNOWN


def _path(walker: PhpWalker, value: int) -> str | None:
    """The path that an expression spells. `__DIR__` is `.`, and a leading constant such as `ROOT` is `*`."""
    match expression := walker.expressions[value]:
        case ex.Literal(type_name="string"):
            return expression.text
        case ex.Template(parts=(first, *rest)):
            start = "*" if type(walker.expressions[first]) is ex.Name else _path(walker, first)
            parts = [start, *(_path(walker, part) for part in rest)]
            return None if None in parts else "".join(filter(None, parts))
        case ex.Call(arguments=(inner,)) if ex.name_of(walker.expressions[expression.callee]) == "base_path":
            return _path(walker, inner)
        case ex.Call(arguments=(inner, *levels)) if ex.name_of(walker.expressions[expression.callee]) == "dirname":
            count = ex.text_of(walker.expressions[levels[0]]) if levels else "1"
            below = _path(walker, inner)
            return below + "/.." * int(count) if below and count and count.isdecimal() and len(count) == 1 else None
    return None
