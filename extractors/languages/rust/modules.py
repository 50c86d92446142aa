"""Reads `use` and `extern crate`, and finds the module or crate that a path starts from."""

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import Role
from extractors.languages.rust.walker import RustWalker

_STANDARD_CRATES = ("std", "core", "alloc")


def on_use_declaration(walker: RustWalker, node: Node) -> int:
    argument = node.child_by_field_name("argument")
    if argument is not None:
        _read_use_tree(walker, argument, [])
    return UNKNOWN


def _read_use_tree(walker: RustWalker, node: Node, prefix: list[str]) -> None:
    if node.type == "use_list":
        for item in walker.parts(node):
            _read_use_tree(walker, item, prefix)
    elif node.type == "scoped_use_list":
        items = node.child_by_field_name("list")
        if items is not None:
            _read_use_tree(walker, items, prefix + _segments(walker, node.child_by_field_name("path")))
    elif node.type == "use_wildcard":
        _bind_import(walker, prefix + _segments(walker, walker.first_part(node)), "*", node)
    elif node.type == "use_as_clause":
        alias = walker.field_text(node, "alias")
        _bind_import(walker, prefix + _segments(walker, node.child_by_field_name("path")), alias, node)
    else:
        _bind_import(walker, prefix + _segments(walker, node), "", node)


def _segments(walker: RustWalker, node: Node | None) -> list[str]:
    return [] if node is None else [segment.strip() for segment in walker.text(node).split("::")]


def _bind_import(walker: RustWalker, segments: list[str], alias: str, at: Node) -> None:
    is_module = alias == "*" or segments[-1:] == ["self"]
    if len(segments) > 1 and segments[-1] == "self":
        segments = segments[:-1]
    if not any(segments):
        return
    scope = walker.scope
    if alias == "*":  # a glob's path is looked up through the globs, so it must share no expression with others
        walker.scope = walker.define("", "block", at)
    owner, last = path_of_segments(walker, segments[:-1]), segments[-1]
    if owner and not is_module and last != "super":
        value, macro = walker.member(owner, last), walker.member(owner, f"{last}!")
    else:
        value, macro = path_of_segments(walker, segments), UNKNOWN if is_module else walker.name(f"{last}!")
    walker.scope = scope
    name, crate = alias or last, segments[0] or segments[1]
    walker.bind(name, value, exported=True)
    if owner and name != crate:
        walker.imported.add((walker.scope, name))
    if macro and (name.islower() or crate != "std"):  # a derive is named like a type
        walker.bind(f"{name}!", macro, exported=True)
    imported = walker.first_of(walker.add(ex.Module(f"?{crate}")), value, macro)
    walker.refer(Role.IMPORT, path_start(walker, crate) if crate == "std" else imported, at, "::".join(segments))


def extern_crate(walker: RustWalker, node: Node, *, with_macros: bool) -> None:
    name = walker.field_text(node, "name")
    specifier = "crate" if name == "self" else "std" if name in _STANDARD_CRATES else f"::{name}"
    crate = walker.refer(Role.IMPORT, walker.add(ex.Module(specifier)), node, name)
    walker.bind(walker.field_text(node, "alias") or name, crate, exported=True)
    if with_macros:
        walker.bind("!", crate)  # this tells the layout that the crate's macros are in scope


# Where a path starts


def path_of_segments(walker: RustWalker, segments: list[str]) -> int:
    """The expression for a path in a `use` or a `derive`."""
    if not any(segments):
        return UNKNOWN
    if levels := segments.count("super"):
        found, rest = module_above(walker, levels), segments[levels + (segments[0] == "self") :]
    elif not segments[0]:
        found, rest = crate_or_root_item(walker, segments[1]), segments[2:]
    elif segments[0] == "Self":
        found, rest = walker.locals.get("Self", UNKNOWN), segments[1:]
    else:
        found, rest = path_start(walker, segments[0], in_use=True), segments[1:]
    for name in rest:
        found = walker.member(found, name, Space.TYPE)
    return found


def path_start(walker: RustWalker, name: str, *, in_use: bool = False) -> int:
    """The expression for a path's first segment, which may be a module, an imported name or a crate."""
    if name in ("self", "super"):
        return module_above(walker, int(name == "super"))
    if name in ("crate", "std"):
        return walker.add(ex.Module(name))
    declared = walker.name(name, Space.TYPE)
    if (walker.scope, name) in walker.imported or (walker.modules[-1], name) in walker.imported:
        return walker.first_of(declared, walker.add(ex.Module(f"::{name}"))) if in_use else declared
    if name in _STANDARD_CRATES:
        return walker.first_of(declared, walker.add(ex.Module(f"::{name}")), walker.standard())
    # Try the crate's dependencies first. Otherwise a glob import of another crate would be assumed to hold the name.
    crate = crate_or_root_item(walker, name) if in_use else walker.add(ex.Module(f"::{name}"))
    return walker.first_of(walker.add(ex.Module(f"?{name}")), declared, crate)


def crate_or_root_item(walker: RustWalker, name: str) -> int:
    """The expression for `::name`: a crate or, in the 2015 edition, an item at this crate's root."""
    if name in _STANDARD_CRATES:
        return walker.standard()
    own = walker.member(walker.add(ex.Module("crate")), name, Space.TYPE)
    return walker.first_of(walker.add(ex.Module(f"::{name}")), own)


def module_above(walker: RustWalker, levels: int) -> int:
    """The module that many levels above this one."""
    above_file = levels - len(walker.modules) + 1
    if above_file < 0:
        return walker.add(ex.Defined(walker.modules[-1 - levels]))
    return walker.add(ex.Module("/".join(["super"] * above_file) or "self"))
