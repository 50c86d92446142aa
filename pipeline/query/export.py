"""Exports part of the graph in the formats of other graph tools. Names are escaped, so they stay text in each."""

import json
import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import NamedTuple
from xml.sax.saxutils import escape

from pipeline.errors import LimitError, UsageError
from pipeline.lake.connection import Connection, Result
from pipeline.lake.statements import statement
from pipeline.vocabulary import EDGE_WEIGHTS

MAX_MERMAID_EDGES = 500  # Mermaid's own defaults: it draws nothing past either
MAX_MERMAID_CHARACTERS = 50_000

_TYPES = {"line": "int", "community": "int", "confidence": "double", "is_test": "boolean"}  # the rest is text
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ufffe\uffff]")
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_MERMAID_MARKUP = re.compile(r"[^\w ./-]|\b_|_\b|__")


@dataclass(frozen=True)
class Selection:
    repo: str | None = None
    under: str | None = None
    edge_types: list[str] | None = None
    min_confidence: float = 0.0
    tests: bool = True
    external: bool = True


class Subgraph(NamedTuple):
    nodes: Result  # `id` first
    edges: Result  # `source` and `target` first


def subgraph(connection: Connection, selection: Selection) -> Subgraph:
    if unknown := sorted(set(selection.edge_types or ()) - set(EDGE_WEIGHTS)):
        raise UsageError(f"unknown edge type {unknown[0]!r}: choose from {', '.join(sorted(EDGE_WEIGHTS))}")
    place = {"repo": selection.repo, "under": selection.under}
    if selection.under and not connection.query(statement("export/has_path"), place).rows:
        raise UsageError(f"nothing is selected under {selection.under!r}: name a path from the repository's root")
    connection.query(statement("export/selection"), asdict(selection))
    return Subgraph(*(connection.query(statement(f"export/{part}")) for part in Subgraph._fields))


def as_node_link(graph: Subgraph) -> Iterator[str]:
    yield '{"directed": true, "multigraph": true, "graph": {},'
    for name, result, end in (("nodes", graph.nodes, ","), ("edges", graph.edges, "}")):
        rows = ",\n".join(json.dumps(row, ensure_ascii=False) for row in result.records())
        yield f'"{name}": [\n{rows}\n]{end}'


def as_graphml(graph: Subgraph) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8"?>'
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
    parts = (("node", graph.nodes, 1), ("edge", graph.edges, 2))
    for tag, result, ids in parts:
        for name in result.columns[ids:]:
            yield f'<key id="{tag}_{name}" for="{tag}" attr.name="{name}" attr.type="{_TYPES.get(name, "string")}"/>'
    yield '<graph edgedefault="directed">'
    for tag, result, ids in parts:
        for row in result.rows:
            cells = list(zip(result.columns, row, strict=True))
            hashes = " ".join(f'{name}="{value}"' for name, value in cells[:ids])
            data = (
                f'<data key="{tag}_{name}">{_xml(value)}</data>' for name, value in cells[ids:] if value is not None
            )
            yield f"<{tag} {hashes}>{''.join(data)}</{tag}>"
    yield "</graph>\n</graphml>"


def _xml(value: object) -> str:
    return escape(_NOT_XML.sub("\ufffd", value), {"\r": "&#13;"}) if isinstance(value, str) else json.dumps(value)


def as_dot(graph: Subgraph) -> Iterator[str]:
    yield "digraph code {\n  rankdir=LR;\n  node [shape=box];"
    names = _short_names(graph)
    for node in graph.nodes.records():
        yield f"  {names[node['id']]} [label={_dot(node['symbol'])}];"
    for edge in graph.edges.records():
        yield f"  {names[edge['source']]} -> {names[edge['target']]} [label={_dot(edge['edge_type'])}];"
    yield "}"


def _dot(text: str) -> str:
    """Graphviz reads both backslash escapes and entities in a label."""
    return '"' + _UNPRINTABLE.sub(" ", text).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") + '"'


def as_mermaid(graph: Subgraph) -> Iterator[str]:
    names = _short_names(graph)
    lines = [
        "flowchart LR",
        *(f'  {names[node["id"]]}["{_mermaid(node["symbol"])}"]' for node in graph.nodes.records()),
        *(
            f"  {names[edge['source']]} -->|{edge['edge_type']}| {names[edge['target']]}"
            for edge in graph.edges.records()
        ),
    ]
    edges, characters = len(graph.edges.rows), sum(len(line) + 1 for line in lines)
    if edges > MAX_MERMAID_EDGES or characters > MAX_MERMAID_CHARACTERS:
        raise LimitError(
            f"Mermaid draws up to {MAX_MERMAID_EDGES} edges in {MAX_MERMAID_CHARACTERS:,} characters, and this is"
            f" {edges:,} in {characters:,}: choose fewer with --under or --edge-type"
        )
    return iter(lines)


def _mermaid(text: str) -> str:
    return _MERMAID_MARKUP.sub(
        lambda found: "".join(f"#{ord(letter)};" for letter in found[0]), _UNPRINTABLE.sub(" ", text)
    )


def _short_names(graph: Subgraph) -> dict[str, str]:
    return {row[0]: f"n{number}" for number, row in enumerate(graph.nodes.rows)}


def as_neo4j(graph: Subgraph) -> dict[str, Result]:
    """The tables of `neo4j-admin database import`, by file name."""

    def headed(result: Result, roles: dict[str, str]) -> Result:
        typed = {name: f"{name}:{kind}" for name, kind in _TYPES.items()} | roles
        return Result([typed.get(name, name) for name in result.columns], result.rows)

    return {
        "nodes.csv": headed(graph.nodes, {"id": "node_hash:ID", "kind": ":LABEL"}),
        "relationships.csv": headed(graph.edges, {"source": ":START_ID", "target": ":END_ID", "edge_type": ":TYPE"}),
    }
