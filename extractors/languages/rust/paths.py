"""Rust paths and `use` trees in; the expressions that they denote, and bindings, out."""

from tree_sitter import Language as Grammar
from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import CLASS_KINDS, FILE, Facts, Role
from extractors.writer import FactWriter

SCOPED = ("scoped_identifier", "scoped_type_identifier")
GENERIC = ("generic_type", "generic_type_with_turbofish")
_NAMES = ("identifier", "type_identifier", "primitive_type", "self", "super", "crate")
_STANDARD_CRATES = ("std", "core", "alloc")


class PathWriter(FactWriter):
    """`locals` also holds `Self`, type parameters, and associated types as `Self::Item`."""

    on_line_comment = on_block_comment = on_lifetime = on_label = FactWriter.skip

    def __init__(self, source: bytes, grammar: Grammar, facts: Facts) -> None:
        super().__init__(source, grammar, facts)
        self.modules = [FILE]  # the inline modules around this point
        self._imported: set[tuple[int, str]] = set()

    def type_of(self, node: Node | None, role: int | None = Role.TYPE_HINT) -> int:
        raise NotImplementedError

    def name(self, name: str, space: int = Space.VALUE) -> int:
        """A bare name never means a member of the type or `impl` around it."""
        scope = self.scope
        while (kind := self.definitions[scope].kind) in CLASS_KINDS or kind in ("impl", "lambda"):
            scope = self.definitions[scope].parent
        return self.add(ex.Name(scope, name, space))

    def first(self, *alternatives: int) -> int:
        known = tuple(dict.fromkeys(filter(None, alternatives)))
        return self.add(ex.First(known)) if len(known) > 1 else known[0] if known else UNKNOWN

    def standard(self, *names: str) -> int:
        found = self.add(ex.Module("std"))
        for name in names:
            found = self.member(found, name, Space.TYPE)
        return found

    def last_name(self, node: Node) -> Node:
        """The name that a path is known by: `c` in `a::b::c<T>`."""
        while node.type in SCOPED or node.type in GENERIC:
            inner = node.child_by_field_name("name" if node.type in SCOPED else "type")
            if inner is None:
                break
            node = inner
        return node

    def path(self, node: Node | None, space: int) -> int:
        if node is None:
            return UNKNOWN
        if node.type in GENERIC:
            return self.path(node.child_by_field_name("type"), space)
        if node.type not in SCOPED:
            name = self.text(node)
            return self.locals[name] if name in self.locals else self.name(name, space)
        owner, name = node.child_by_field_name("path"), self.text(node.child_by_field_name("name"))
        if owner is None:
            return self._rooted(name)
        if name == "super":
            return self._super(self.text(node).count("super"))
        if owner.type == "bracketed_type":
            return self._qualified(owner, name, space)
        if space == Space.TYPE and (associated := self.locals.get(f"{self.text(owner)}::{name}")):
            return associated
        return self.member(self.owner(owner), name, space)

    def owner(self, node: Node) -> int:
        """What stands before `::`: a module or a type."""
        if node.type in SCOPED:
            return self.path(node, Space.TYPE)
        if node.type not in _NAMES:
            return self.add(ex.ClassOf(self.type_of(node, None)))
        name = self.text(node)
        if name[:1].isupper():
            return self.path(node, Space.TYPE)
        return self._head(name)

    def _head(self, name: str, *, in_use: bool = False) -> int:
        if name in ("self", "super"):
            return self._super(int(name == "super"))
        if name in ("crate", "std"):
            return self.add(ex.Module(name))
        declared = self.name(name, Space.TYPE)
        if (self.scope, name) in self._imported or (self.modules[-1], name) in self._imported:
            return self.first(declared, self.add(ex.Module(f"::{name}"))) if in_use else declared
        if name in _STANDARD_CRATES:
            return self.first(declared, self.add(ex.Module(f"::{name}")), self.standard())
        # A dependency goes before the guess that an external glob import holds the name.
        crate = self._rooted(name) if in_use else self.add(ex.Module(f"::{name}"))
        return self.first(self.add(ex.Module(f"?{name}")), declared, crate)

    def _rooted(self, name: str) -> int:
        """A crate; or an item of this crate's root, as the 2015 edition has it."""
        if name in _STANDARD_CRATES:
            return self.standard()
        own = self.member(self.add(ex.Module("crate")), name, Space.TYPE)
        return self.first(self.add(ex.Module(f"::{name}")), own)

    def _super(self, levels: int) -> int:
        """The module that many levels above this one."""
        above_file = levels - len(self.modules) + 1
        if above_file < 0:
            return self.add(ex.Defined(self.modules[-1 - levels]))
        return self.add(ex.Module("/".join(["super"] * above_file) or "self"))

    def _qualified(self, bracketed: Node, name: str, space: int) -> int:
        """`<T as Trait>::name`."""
        inner = next(iter(self.parts(bracketed)), None)
        sides = self.parts(inner) if inner is not None and inner.type == "qualified_type" else self.parts(bracketed)
        return self.first(*(self.member(self.add(ex.ClassOf(self.type_of(s, None))), name, space) for s in sides))

    def macro_path(self, node: Node) -> int:
        """Macros have a name space of their own, so their names end in `!`."""
        name, owner = f"{self.text(self.last_name(node))}!", node.child_by_field_name("path")
        if owner is not None:
            return self.member(self.owner(owner), name, Space.CALLED)
        return self.first(self.name(name, Space.CALLED), self.add(ex.Module(name)))

    # Imports

    def on_use_declaration(self, node: Node) -> int:
        argument = node.child_by_field_name("argument")
        if argument is not None:
            self._use(argument, [])
        return UNKNOWN

    def _use(self, node: Node, prefix: list[str]) -> None:
        if node.type == "use_list":
            for item in self.parts(node):
                self._use(item, prefix)
        elif node.type == "scoped_use_list":
            items = node.child_by_field_name("list")
            if items is not None:
                self._use(items, prefix + self._segments(node.child_by_field_name("path")))
        elif node.type == "use_wildcard":
            self._import(prefix + self._segments(next(iter(self.parts(node)), None)), "*", node)
        elif node.type == "use_as_clause":
            alias = self.text(node.child_by_field_name("alias"))
            self._import(prefix + self._segments(node.child_by_field_name("path")), alias, node)
        else:
            self._import(prefix + self._segments(node), "", node)

    def _segments(self, node: Node | None) -> list[str]:
        return [] if node is None else [segment.strip() for segment in self.text(node).split("::")]

    def _import(self, segments: list[str], alias: str, at: Node) -> None:
        is_module = alias == "*" or segments[-1:] == ["self"]
        if len(segments) > 1 and segments[-1] == "self":
            segments = segments[:-1]
        if not any(segments):
            return
        scope = self.scope
        if alias == "*":  # a glob's path is looked up through the globs, so it must share no expression with others
            self.scope = self.define("", "block", at)
        owner, last = self.follow(segments[:-1]), segments[-1]
        if owner and not is_module and last != "super":
            value, macro = self.member(owner, last), self.member(owner, f"{last}!")
        else:
            value, macro = self.follow(segments), UNKNOWN if is_module else self.name(f"{last}!")
        self.scope = scope
        name, crate = alias or last, segments[0] or segments[1]
        self.bind(name, value, exported=True)
        if owner and name != crate:
            self._imported.add((self.scope, name))
        if macro and (name.islower() or crate != "std"):  # a derive is named like a type
            self.bind(f"{name}!", macro, exported=True)
        imported = self.first(self.add(ex.Module(f"?{crate}")), value, macro)
        self.refer(Role.IMPORT, self._head(crate) if crate == "std" else imported, at, "::".join(segments))

    def follow(self, segments: list[str]) -> int:
        if not any(segments):
            return UNKNOWN
        if levels := segments.count("super"):
            found, rest = self._super(levels), segments[levels + (segments[0] == "self") :]
        elif not segments[0]:
            found, rest = self._rooted(segments[1]), segments[2:]
        else:
            found, rest = (
                self.locals.get("Self", UNKNOWN) if segments[0] == "Self" else self._head(segments[0], in_use=True),
                segments[1:],
            )
        for name in rest:
            found = self.member(found, name, Space.TYPE)
        return found

    def extern_crate(self, node: Node, *, with_macros: bool) -> None:
        name = self.text(node.child_by_field_name("name"))
        specifier = "crate" if name == "self" else "std" if name in _STANDARD_CRATES else f"::{name}"
        crate = self.refer(Role.IMPORT, self.add(ex.Module(specifier)), node, name)
        self.bind(self.text(node.child_by_field_name("alias")) or name, crate, exported=True)
        if with_macros:
            self.bind("!", crate)  # read by the layout
