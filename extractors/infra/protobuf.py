"""Reads the services, RPCs, messages and enums of a `.proto` file, and links them to the types and files they name."""

import posixpath

from tree_sitter import Node

from extractors.facts import FILE, Facts, Key, Link
from extractors.infra.grammars import children, comment_above, first_line, last_line, note_syntax_error, text_of
from extractors.infra.outline import Outline
from extractors.registry import Extractor
from extractors.source import Source

MAX_IMPORT_ROOT_DEPTH = 8
_KINDS = ("message", "enum", "service", "rpc")


def extract(extractor: Extractor, source: Source, facts: Facts) -> None:
    root = source.tree("proto").root_node
    outline = Outline(source, facts)
    note_syntax_error(root, outline)
    package = [
        text_of(word)
        for statement in children(root, "package")[:1]
        for name in children(statement, "full_ident")
        for word in children(name, "identifier")
    ]
    outline.offer(FILE, Key("proto.file", "/".join([*package, source.name])))
    _Reader(outline, package).read(root, FILE, [])


class _Reader:
    def __init__(self, outline: Outline, package: list[str]) -> None:
        self.outline, self.package = outline, package

    def read(self, node: Node, owner: int, nesting: list[str]) -> None:
        for child in node.named_children:
            if child.type in _KINDS:
                self._define(child, owner, nesting)
            elif child.type == "message_or_enum_type" or (child.type == "full_ident" and node.type == "extend"):
                self._refer(child, owner, nesting[:1] if node.type == "rpc" else nesting)
            elif child.type == "import":
                self._import(child)
            else:
                self.read(child, owner, nesting)

    def _define(self, node: Node, owner: int, nesting: list[str]) -> None:
        for name in map(text_of, children(node, f"{node.type}_name")):
            inner = [*nesting, name]
            full_name = ".".join([*self.package, *inner])
            heading = text_of(node).partition("{")[0].rstrip("; \n")
            index = self.outline.define(
                node.type,
                ".".join(inner),
                first_line(node),
                last_line(node),
                name=name,
                parent=owner,
                signature=heading if node.type == "rpc" else f"{node.type} {full_name}",
                doc=comment_above(node),
                keys=[Key("proto.type", full_name)] if node.type in ("message", "enum") else [],
            )
            self.read(node, index, inner)

    def _refer(self, node: Node, owner: int, nesting: list[str]) -> None:
        """Link to a type.

        Its name is looked up in each enclosing scope, innermost first, unless it starts with a dot.
        """
        name = "".join(text_of(node).split())
        scope = [] if name.startswith(".") else [*self.package, *nesting]
        names = (".".join([*scope[:depth], name.lstrip(".")]) for depth in range(len(scope), -1, -1))
        keys = tuple(Key("proto.type", full_name) for full_name in names)
        is_standard = name.lstrip(".").startswith("google.")
        self.outline.link(Link(owner, "references", first_line(node), name, keys, optional=is_standard))

    def _import(self, node: Node) -> None:
        """Link an import.

        The compiler's import roots are not known, so try each folder above, and then package names.
        """
        for path in (text_of(string)[1:-1] for string in children(node, "string")):
            above = [Key("file", "", f"./{'../' * depth}{path}") for depth in range(MAX_IMPORT_ROOT_DEPTH)]
            keys = (*above, Key("proto.file", path))
            outside = ("dependency", path) if posixpath.dirname(path) else None
            self.outline.link(Link(FILE, "imports", first_line(node), path, keys, otherwise=outside))
