"""The analysed graph in; the sets of files that import each other, and a way round each, out."""

from collections import deque
from collections.abc import Mapping

import polars as pl
import rustworkx

from pipeline.analysis.subject import FUNCTION_KINDS, Subject
from pipeline.lake.frames import schema_of

Imports = Mapping[str, Mapping[str, int]]  # importer -> imported -> line


def import_cycles(subject: Subject) -> pl.DataFrame:
    imported = subject.nodes.filter(pl.col("kind") != "package").select(target="id", imported="path")
    pairs = (
        _eager_imports(subject)
        .join(imported, on="target")
        .filter(pl.col("path") != pl.col("imported"))
        .group_by("path", "imported")
        .agg(pl.col("line").min())
        .sort("path", "imported")
    )
    imports: dict[str, dict[str, int]] = {}
    for importer, target, line in pairs.iter_rows():
        imports.setdefault(importer, {})[target] = line
    graph: rustworkx.PyDiGraph[str, None] = rustworkx.PyDiGraph()
    numbers = dict(zip(imports, graph.add_nodes_from(list(imports)), strict=True))
    graph.add_edges_from_no_data([(numbers[a], numbers[b]) for a, b, _ in pairs.iter_rows() if b in numbers])
    knots = [sorted(graph[at] for at in knot) for knot in rustworkx.strongly_connected_components(graph) if knot[1:]]
    knots.sort(key=lambda paths: (-len(paths), paths))
    rows = [(number, len(paths), paths, _way_round(imports, paths)) for number, paths in enumerate(knots, 1)]
    return pl.DataFrame(rows, schema_of("import_cycles"), orient="row")


def _eager_imports(subject: Subject) -> pl.DataFrame:
    """An import inside a function runs later, and is the usual way to break a cycle."""
    bodies = (
        subject.nodes.filter(pl.col("kind").is_in(FUNCTION_KINDS))
        .sort("line", "end_line")
        .select("path", "line", covered_to=pl.col("end_line").cum_max().over("path"))
    )
    return (
        subject.edges.filter(edge_type="imports")
        .sort("line")
        .join_asof(bodies, on="line", by="path", check_sortedness=False)
        .filter(pl.col("covered_to").fill_null(0) < pl.col("line"))
    )


def _way_round(imports: Imports, paths: list[str]) -> list[str]:
    """Breadth first, from the file that imports most of the others."""
    knot = set(paths)
    start = max(paths, key=lambda path: sum(target in knot for target in imports[path]))
    reached_from: dict[str, str] = {}
    waiting = deque([start])
    while start not in reached_from:
        importer = waiting.popleft()
        fresh = [target for target in imports[importer] if target in knot and target not in reached_from]
        reached_from |= dict.fromkeys(fresh, importer)
        waiting += fresh
    steps: list[str] = []
    target = start
    while target != start or not steps:
        importer = reached_from[target]
        steps.append(f"{importer}:{imports[importer][target]}")
        target = importer
    return steps[::-1]
