"""`codelake report`, `export` and `schema`."""

import io
import posixpath
import sys
from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from pipeline.cli.options import DEFAULT_LAKE, AtOption, Format, LakeOption, OnlyRepoOption, connect
from pipeline.cli.output import note, show, write_csv
from pipeline.errors import UsageError

if TYPE_CHECKING:
    from pipeline.lake.connection import Connection
    from pipeline.lake.records import Ref


class GraphFormat(StrEnum):
    JSON = "json"
    GRAPHML = "graphml"
    DOT = "dot"
    MERMAID = "mermaid"
    NEO4J = "neo4j"
    CYCLONEDX = "cyclonedx"


def report(
    repo: OnlyRepoOption = None,
    limit: Annotated[int, Option("--limit", min=1, help="The most rows in each section.")] = 10,
    output: Annotated[Path | None, Option("--output", "-o", help="Write to this file, not to stdout.")] = None,
    at: AtOption = None,
    lake: LakeOption = DEFAULT_LAKE,
) -> None:
    """Write an overview of each repository in Markdown.

    It shows the most connected symbols, communities, import cycles, and questions to ask.
    """
    from pipeline.analysis.layer import analysis_of
    from pipeline.query.report import report

    connection = connect(lake, at)
    pages = [report(ref, analysis_of(connection.lake, ref), limit) for ref in _chosen_refs(connection, repo)]
    _write((line for page in pages for line in page), output)


def export(
    style: Annotated[
        GraphFormat, Option("--format", case_sensitive=False, help="What to write; `json` is node-link JSON.")
    ] = GraphFormat.JSON,
    output: Annotated[Path | None, Option("--output", "-o", help="The file to write; for neo4j, a folder.")] = None,
    repo: OnlyRepoOption = None,
    under: Annotated[str | None, Option("--under", metavar="PATH", help="Only this folder or file.")] = None,
    edge_types: Annotated[
        list[str] | None, Option("--edge-type", help="Only edges of this type, and their ends; may be repeated.")
    ] = None,
    min_confidence: Annotated[
        float, Option(min=0, max=1, help="Leave out edges that are below this confidence.")
    ] = 0.0,
    tests: Annotated[bool, Option(help="Whether to include test code.")] = True,
    external: Annotated[bool, Option(help="Whether to include external names.")] = True,
    at: AtOption = None,
    lake: LakeOption = DEFAULT_LAKE,
) -> None:
    """Export the graph, or a part of it, for other tools.

    NetworkX, Gephi, Graphviz, Mermaid and Neo4j read its formats. `cyclonedx` is an SBOM of one repository's
    dependencies.
    """
    from pipeline.query import export

    if style == GraphFormat.NEO4J and output is None:
        raise UsageError("the neo4j format writes two files: name their folder with --output")
    if style == GraphFormat.CYCLONEDX and (edge_types or min_confidence or not external):
        raise UsageError("an SBOM has no edges: leave out --edge-type, --min-confidence and --no-external")
    connection = connect(lake, at)
    refs, folder = _chosen_refs(connection, repo), posixpath.normpath(under or ".")
    if style == GraphFormat.CYCLONEDX:
        _export_sbom(connection, refs, None if folder == "." else folder, tests, output)
        return
    types = [name.strip().lower() for listed in edge_types for name in listed.split(",")] if edge_types else None
    selection = export.Selection(repo, None if folder == "." else folder, types, min_confidence, tests, external)
    graph = export.subgraph(connection, selection)
    if style == GraphFormat.NEO4J and output:
        output.mkdir(parents=True, exist_ok=True)
        for name, rows in export.as_neo4j(graph).items():
            text = io.StringIO()
            write_csv(rows, text)
            (output / name).write_bytes(text.getvalue().encode())
        return
    writers = {
        GraphFormat.JSON: export.as_node_link,
        GraphFormat.GRAPHML: export.as_graphml,
        GraphFormat.DOT: export.as_dot,
        GraphFormat.MERMAID: export.as_mermaid,
    }
    _write(writers[style](graph), output)


def _export_sbom(
    connection: "Connection", refs: "list[Ref]", under: str | None, with_dev: bool, output: Path | None
) -> None:
    from pipeline.query.sbom import sbom
    from pipeline.query.symbols import abridged

    if len(refs) > 1:
        raise UsageError(f"an SBOM describes one repository: choose from {', '.join(r.repo for r in refs)} with --repo")
    found = sbom(connection, refs[0], under, with_dev=with_dev)
    _write([found.text], output)
    if found.unread:
        note(f"the SBOM may lack packages, since these files were not read in full: {abridged(found.unread, 3)}")


def schema(
    style: Annotated[
        Format | None, Option("--format", case_sensitive=False, help="Print rows instead of Markdown.")
    ] = None,
    lake: LakeOption = DEFAULT_LAKE,
) -> None:
    """Describe every view, column and macro. It works without a lake."""
    from pipeline.lake.connection import Connection
    from pipeline.lake.lake import Lake
    from pipeline.query.dictionary import dictionary, schema_page

    connection = Connection(Lake(lake.resolve()), refs=[])
    if style:
        show(dictionary(connection), style)
    else:
        _write(schema_page(connection), None)


def catalog(lake: LakeOption = DEFAULT_LAKE) -> None:
    """Print the SQL of the views and macros, with absolute paths. A tool can run it from any folder."""
    from pipeline.lake.catalog import catalog_script
    from pipeline.lake.lake import Lake

    _write([catalog_script(Lake.open(lake), relative=False)], None)


def _chosen_refs(connection: "Connection", repo: str | None) -> "list[Ref]":
    refs = connection.catalog.refs
    if not refs:
        raise UsageError("no build is current: run `codelake index PATH`")
    if chosen := [ref for ref in refs if repo in (None, ref.repo)]:
        return chosen
    raise UsageError(f"{repo!r} has no build here: choose from {', '.join(ref.repo for ref in refs)}")


def _write(lines: Iterable[str], output: Path | None) -> None:
    text = "\n".join(lines).rstrip("\n") + "\n"
    if output:
        output.write_bytes(text.encode())
    else:
        sys.stdout.write(text)
