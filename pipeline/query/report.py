"""Writes a build's analysis as a Markdown report, which ends with commands to try next."""

import shlex
from collections.abc import Iterator

import polars as pl

from pipeline.analysis.layer import Analysis
from pipeline.lake.records import Ref
from pipeline.query.markdown import code, table


def report(ref: Ref, analysis: Analysis, limit: int) -> Iterator[str]:
    yield f"# {code(ref.repo)}\n"
    commit = f", commit {ref.commit[:12]}" if ref.commit else ""
    yield f"The build of {ref.day}{commit}: {ref.node_count:,} nodes and {ref.edge_count:,} edges."
    yield "Tests and external names are left out below.\n"
    names = {number: code(name) for number, name in analysis["communities"].select("community", "name").rows()}
    links = analysis["community_links"].sort("edge_count", descending=True, maintain_order=True)
    yield from _section(
        "God nodes",
        "The definitions with the most neighbours; a type counts with its members.",
        analysis["god_nodes"].height,
        ("symbol", "kind", "defined at", "dependents", "dependencies"),
        [
            (code(row["symbol"]), row["kind"], _place(row), row["dependents"], row["dependencies"])
            for row in analysis["god_nodes"].head(limit).to_dicts()
        ],
    )
    yield from _section(
        "Communities",
        "Code that belongs together by its edges. Cohesion is the share of their weight that stays inside.",
        len(names),
        ("number", "name", "nodes", "files", "cohesion"),
        [
            (row["community"], names[row["community"]], row["size"], row["file_count"], f"{row['cohesion']:.2f}")
            for row in analysis["communities"].head(limit).to_dicts()
        ],
    )
    yield from _section(
        "Links between communities",
        "The pairs with the most edges from one to the other.",
        links.height,
        ("from", "to", "edges", "for example"),
        [
            (
                names[row["source_community"]],
                names[row["target_community"]],
                row["edge_count"],
                f"{code(row['source'])} {row['edge_type']} {code(row['target'])} at {_place(row)}",
            )
            for row in links.head(limit).to_dicts()
        ],
    )
    yield from _section(
        "Import cycles",
        "Files that all import each other, outside functions. The imports shown lead from file to file and back.",
        analysis["import_cycles"].height,
        ("files", "example cycle"),
        [
            (row["size"], " → ".join(map(code, row["example"])))
            for row in analysis["import_cycles"].head(limit).to_dicts()
        ],
    )
    yield "## Questions to ask next\n"
    for question, command in _questions(ref.repo, analysis, links):
        yield f"- {question}\n  {code(f'codelake {command}')}"
    yield ""


def _section(
    title: str, lead: str, total: int, columns: tuple[str, ...], rows: list[tuple[object, ...]]
) -> Iterator[str]:
    yield f"## {title}\n"
    if not rows:
        yield "None.\n"
        return
    yield lead + (f" The first {len(rows)} of {total:,}:\n" if len(rows) < total else "\n")
    yield from table(columns, rows)


def _place(row: dict[str, object]) -> str:
    return code(f"{row['path']}:{row['line']}")


def _questions(repo: str, analysis: Analysis, links: pl.DataFrame) -> Iterator[tuple[str, str]]:
    gods = analysis["god_nodes"]
    for row in gods.sort("dependents", descending=True, maintain_order=True).head(1).to_dicts():
        yield f"What does a change to {code(row['symbol'])} reach?", _about("affected", row)
    for row in gods.sort("dependencies", descending=True, maintain_order=True).head(1).to_dicts():
        yield f"Does {code(row['symbol'])} do more than one job?", _about("explain", row)
    for row in links.head(1).to_dicts():
        question = f"Why does {code(row['source'])} reach into another community, to {code(row['target'])}?"
        yield question, _about("explain", {"path": row["path"], "symbol": row["source"]})
    here = f"WHERE repo = '{repo}'"  # a repository's name holds nothing that SQL or a shell would read
    if analysis["import_cycles"].height:
        query = f"SELECT unnest(paths) AS path FROM import_cycles {here} AND cycle = 1"
        yield "Which files are caught in the largest import cycle?", f'sql "{query}"'
    for question, rows, order in (
        ("What has many callers and changes often?", f"hotspots {here}", "score"),
        ("What is complex, in a file that changes often?", f"hotspots {here}", "risk"),
        ("Which long functions does no test reach?", f"untested_symbols {here} AND NOT may_be_reached", "lines"),
        ("What might be dead code?", f"unreferenced_symbols {here} AND doubt IS NULL", "lines"),
    ):
        yield question, f'sql "SELECT symbol, path, {order} FROM {rows} ORDER BY {order} DESC LIMIT 20"'


def _about(command: str, row: dict[str, str]) -> str:
    path, symbol = row["path"], row["symbol"]
    name = path if path == symbol else f"{path}::{symbol}"
    return shlex.join([command, "--", name] if name.startswith("-") else [command, name])
