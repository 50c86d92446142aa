"""Reads the blocks of a `.tf` or `.tfvars` file, and links each to what its expressions name in the same folder."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from extractors.facts import FILE, Facts, Key, Link, Offer
from extractors.infra.grammars import children, first_line, last_line, note_syntax_error, text_of
from extractors.infra.outline import Outline
from extractors.registry import Extractor
from extractors.source import Source

# A block's type: its node's kind, what its symbol starts with, and how many labels follow.
_BLOCKS = {
    "resource": ("resource", "", 2),
    "data": ("data_source", "data.", 2),
    "ephemeral": ("resource", "ephemeral.", 2),
    "module": ("module_call", "module.", 1),
    "variable": ("variable", "var.", 1),
    "output": ("output", "output.", 1),
    "provider": ("provider", "provider.", 1),
    "check": ("check", "check.", 1),
}
_BUILT_IN = frozenset({"count", "each", "self", "path", "terraform"})
_MODULE_SETTINGS = frozenset({"source", "version", "count", "for_each", "providers", "depends_on"})
_ENVIRONMENTS = frozenset({"environment_variables", "app_settings"})
_CREDENTIALS_AND_QUERY = re.compile(r"(?<=://)[^/]*@|\?.*")


def extract(extractor: Extractor, source: Source, facts: Facts) -> None:
    root = source.tree("hcl").root_node
    outline = Outline(source, facts)
    note_syntax_error(root, outline)
    name = source.name.lower()
    if name.endswith(".tfvars"):
        for setting, value in _attributes(root).items():
            keys = tuple(_key(f"var.{setting}", place) for place in (".", "..", "../.."))
            outline.link(Link(FILE, "configures", first_line(value), f"var.{setting}", keys))
        return
    outline.offer(FILE, Key("terraform.file", "", "."))
    # An override file amends blocks, and references still mean the originals.
    reader = _Reader(outline, offers=not re.search(r"(^|_)override\.\w+$", name))
    for block in _members(root, "block"):
        reader.block(block)


class _Reader:
    def __init__(self, outline: Outline, *, offers: bool) -> None:
        self.outline, self.offers = outline, offers

    def block(self, block: Node) -> None:
        keyword, *labels = _heading(block)
        settings = _attributes(block)
        if keyword == "locals":
            for name, value in settings.items():
                self._walk(value, self._define("local", f"local.{name}", name, value), frozenset())
        elif keyword == "terraform":
            self._required_providers(block)
        elif keyword == "import":
            self._walk(block, FILE, frozenset())
        elif keyword in _BLOCKS and len(labels) == _BLOCKS[keyword][2]:
            kind, prefix, _ = _BLOCKS[keyword]
            if keyword == "provider" and (alias := _literal(settings.get("alias"))):
                labels.append(alias)
            owner = self._define(kind, prefix + ".".join(labels), labels[-1], block)
            if keyword == "module":
                self._module(owner, labels[0], settings)
            self._providers(owner, settings)
            for member in _members(block, "attribute", "block"):
                if keyword == "check" and member.type == "block" and _heading(member)[0] == "data":
                    self.block(member)
                elif _heading(member)[0] not in ("provider", "providers"):
                    self._walk(member, owner, frozenset())

    def _define(self, kind: str, symbol: str, name: str, node: Node) -> int:
        is_block = node.type == "block"
        return self.outline.define(
            kind,
            symbol,
            first_line(node),
            last_line(node),
            name=name,
            signature=" ".join(_heading(node)) if is_block else "",
            doc=_literal(_attributes(node).get("description")) if is_block else "",
            keys=[_key(symbol)] if self.offers else [],
        )

    def _module(self, owner: int, name: str, settings: dict[str, Node]) -> None:
        if not (address := _literal(settings.get("source"))):
            return
        line = first_line(settings["source"])
        if not address.startswith(("./", "../")) and address not in (".", ".."):
            self._dependency(owner, line, _CREDENTIALS_AND_QUERY.sub("", address))
            return
        self.outline.facts.offers.append(Offer(owner, Key("terraform.module", name, "."), leads_to=address))
        self.outline.link(Link(owner, "depends_on", line, address, (Key("terraform.file", "", address),), many=True))
        for setting, value in settings.items():
            if setting not in _MODULE_SETTINGS:
                symbol = f"var.{setting}"
                self.outline.link(Link(owner, "depends_on", first_line(value), symbol, (_key(symbol, address),)))

    def _dependency(self, owner: int, line: int, name: str) -> None:
        self.outline.link(Link(owner, "depends_on", line, name, otherwise=("dependency", name)))

    def _required_providers(self, block: Node) -> None:
        for inner in _members(block, "block"):
            if _heading(inner)[0] == "required_providers":
                for name, value in _attributes(inner).items():
                    address = _literal(dict(_entries(value)).get("source")) or f"hashicorp/{name}"
                    self._dependency(FILE, first_line(value), address)

    def _providers(self, owner: int, settings: dict[str, Node]) -> None:
        """Link to providers. The links are optional, since the calling module may configure the provider."""
        for setting in ("provider", "providers"):
            if value := settings.get(setting):
                for chosen in [entry for _, entry in _entries(value)] or [value]:
                    symbol = f"provider.{text_of(chosen)}"
                    if re.fullmatch(r"[\w.-]+", symbol):
                        line = first_line(chosen)
                        self.outline.link(Link(owner, "depends_on", line, symbol, (_key(symbol),), optional=True))

    def _walk(self, node: Node, owner: int, bound: frozenset[str]) -> None:
        """Link to whatever the expressions below a node name. `bound` holds the variables of the loops around it."""
        inner = bound
        if node.type in ("block", "attribute"):
            heading = _heading(node)
            self._environment(node, heading[0], owner)
            if heading[0] == "ignore_changes":
                return
            if node.type == "block" and heading[0] == "dynamic":
                iterator = _attributes(node).get("iterator")
                inner = bound | {text_of(iterator) if iterator else heading[-1]}
        parts = node.named_children
        for position, child in enumerate(parts):
            if child.type == "variable_expr":
                if text_of(child) not in bound:
                    self._refer(_traversal(parts, position), owner, first_line(child))
            else:
                self._walk(child, owner, inner)
                if child.type in ("for_intro", "template_for_start"):
                    inner = bound | set(map(text_of, children(child, "identifier")))

    def _refer(self, path: list[str], owner: int, line: int) -> None:
        if path[0] == "resource" and len(path) > 2:
            path = path[1:]
        length = 3 if path[0] in ("data", "ephemeral") else 2
        if len(path) < length or path[0] in _BUILT_IN:
            return
        symbol = ".".join(path[:length])
        self.outline.link(Link(owner, "depends_on", line, symbol, (_key(symbol),)))
        if path[0] == "module" and len(path) > 2:
            via, output = Key("terraform.module", path[1], "."), _key(f"output.{path[2]}")
            self.outline.link(Link(owner, "depends_on", line, ".".join(path[:3]), (output,), via=via))

    def _environment(self, node: Node, name: str, owner: int) -> None:
        """Link to the environment variables of a function or container, in the forms that the large providers use."""
        given: list[tuple[str, Node]] = []
        if name in _ENVIRONMENTS and node.type == "attribute":
            given = list(_entries(node.named_children[-1]))
        elif name == "environment" and (variables := _attributes(node).get("variables")):
            given = list(_entries(variables))
        elif name == "env" and (variable := _literal(_attributes(node).get("name"))):
            given = [(variable, node)]
        for variable, value in given:
            self.outline.link(Link(owner, "configures", first_line(value), variable, otherwise=("env_var", variable)))


def _key(symbol: str, place: str = ".") -> Key:
    return Key("terraform", symbol, place)


def _members(node: Node, *types: str) -> list[Node]:
    """The direct members of a file or block, even if a syntax error has wrapped them in an error node."""
    inner = [member for body in children(node, "body", "ERROR") for member in _members(body, *types)]
    return [*children(node, *types), *inner]


def _heading(node: Node) -> list[str]:
    """A block's type and labels, or an attribute's name."""
    return [text_of(word).strip('"') for word in children(node, "identifier", "string_lit")] or [""]


def _attributes(node: Node) -> dict[str, Node]:
    return {_heading(found)[0]: found.named_children[-1] for found in _members(node, "attribute")}


def _literal(value: Node | None) -> str:
    """A string that has no interpolation, or else the empty string."""
    literals = children(value, "literal_value") if value else []
    return "".join(text_of(string)[1:-1] for literal in literals for string in children(literal, "string_lit"))


def _entries(value: Node) -> Iterator[tuple[str, Node]]:
    """The entries of an object literal whose keys are constant."""
    for collection in children(value, "collection_value"):
        for entry in (entry for found in children(collection, "object") for entry in children(found, "object_elem")):
            if len(pair := children(entry, "expression")) == 2:
                name = _literal(pair[0]) or "".join(map(text_of, children(pair[0], "variable_expr")))
                if name:
                    yield name, pair[1]


def _traversal(parts: list[Node], start: int) -> list[str]:
    """The names in `a.b[0].c`, which the grammar lays out as siblings."""
    names = [text_of(parts[start])]
    for position in range(start + 1, len(parts)):
        step = parts[position]
        if step.type == "get_attr":
            names += map(text_of, children(step, "identifier"))
        elif step.type == "splat":
            names += [_heading(found)[0] for splat in step.named_children for found in children(splat, "get_attr")]
        elif step.type != "index":
            break
    return names
