"""The MCP tools. Each method is a tool, and its docstring is the description that the agent reads."""

from collections.abc import Sequence
from contextlib import nullcontext
from typing import Annotated, Literal

from pydantic import Field

from pipeline.display import printable
from pipeline.errors import UsageError
from pipeline.lake.connection import Connection, Result
from pipeline.mcp.answers import Section, clip, fit, table
from pipeline.query.affected import affected
from pipeline.query.context import context
from pipeline.query.explain import explain
from pipeline.query.flows.drawing import as_tree
from pipeline.query.flows.steps import flows, is_outdated
from pipeline.query.guard.limits import Limits
from pipeline.query.guard.process import run_guarded
from pipeline.query.guard.slots import query_slot
from pipeline.query.history.moments import refs_at
from pipeline.query.patches import git_diff
from pipeline.query.reader import Reader
from pipeline.query.search import search

Budget = Annotated[int, Field(ge=200, le=50_000, description="The most tokens to answer with.")]
Words = Annotated[str, Field(max_length=100_000)]
Name = Annotated[str, Field(max_length=4_000, description="A name, `Class.method`, a file's path or `path::symbol`.")]
Rows = Annotated[int, Field(ge=1, le=1_000, description="The most rows.")]
MinConfidence = Annotated[float, Field(ge=0, le=1, description="Ignore edges with a lower confidence.")]
Repo = Annotated[str | None, Field(description="The repository, if the lake has several.")]

_BUDGET = 2_000
_REACHED = ["depth", "repo", "symbol", "path", "line", "edge_type", "via"]
_EDGES = ["edge_type", "repo", "symbol", "path", "line", "confidence", "site"]


class Tools:
    def __init__(self, reader: Reader, *, is_remote: bool = False) -> None:
        self._reader, self._is_remote = reader, is_remote

    def search(self, text: Words, limit: Rows = 20, budget: Budget = _BUDGET) -> str:
        """Find definitions by the words in their names, docs, bodies and messages. Quote a phrase. Best first."""
        with self._reader.current() as connection:
            return fit([table("definitions", search(connection, text, limit))], budget) or "Nothing matches."

    def context(self, task: Words, limit: Rows = 25, budget: Budget = _BUDGET) -> str:
        """Rank the definitions that a task needs: those that its words match, and their neighbours in the graph.

        Give the task in plain words, with any identifiers that you know.
        """
        with self._reader.current() as connection:
            return fit([table("definitions", context(connection, task, limit))], budget) or "Nothing matches."

    def explain(self, name: Name, min_confidence: MinConfidence = 0, budget: Budget = _BUDGET) -> str:
        """Show one symbol or file: its source, its owners, and its edges in and out, such as callers and callees.

        `site` is where an edge is written. An ambiguous name is answered with the names to choose from.
        """
        with self._reader.current() as connection:
            found, notes = explain(connection, name, min_confidence, limit=budget // 50, source_lines=budget)
        rows = found.records()
        heads = [
            f"{row['kind']} {row['symbol']} in {row['repo']}" + (f" at {row['path']}:{row['line']}" * bool(row["path"]))
            for row in rows
            if row["section"] == "definition"
        ]
        texts = {row["section"]: row["text"].expandtabs(4).split("\n") for row in rows if row["text"]}
        told = "source" if "source" in texts else "doc" if "doc" in texts else "definition"
        sections = [
            Section("definitions", [clip(printable(head)) for head in heads]),
            Section("lines", [f"| {clip(printable(line))}" for line in texts.get(told, ())], f"{told}:"),
            table("owners", _part(found, "owner", ["symbol", "edge_type"])),
            table("incoming edges", _part(found, "incoming", _EDGES)),
            table("outgoing edges", _part(found, "outgoing", _EDGES)),
        ]
        return fit(sections, budget, notes)

    def affected(
        self,
        names: Annotated[Sequence[Name], Field(max_length=100, description="The symbols and files that change.")] = (),
        revision: Annotated[str | None, Field(description="Start from `git diff REVISION`, such as `HEAD`.")] = None,
        repo: Repo = None,
        depth: Annotated[int, Field(ge=1, le=32, description="How deep the listed code goes.")] = 3,
        min_confidence: MinConfidence = 0,
        budget: Budget = _BUDGET,
    ) -> str:
        """Show what a change may break: code by depth, routes, pages, the tests to run and the owners to tell.

        It follows calls, overrides and what frameworks run, also into other repositories. Routes, pages and tests are
        found at any depth. A `possible` row was reached by a step that has no edge.
        Give `names`, a `revision`, or both.
        """
        if revision is not None and self._is_remote:
            raise UsageError("a shared server does not read its checkouts' diffs: give the changed files as `names`")
        with self._reader.current() as connection:
            patch = None if revision is None else git_diff(connection, revision, repo)
            found, notes = affected(connection, names, patch, depth, min_confidence, repo)
        sections = [
            table("changed symbols", _part(found, "changed", ["repo", "symbol", "path", "line"])),
            table("dependents", _part(found, "code", [*_REACHED, "possible"])),
            *(table(f"{name}s", _part(found, name, [*_REACHED[:5], "possible"])) for name in ("route", "page")),
            table("tests", _part(found, "test", ["repo", "runner", "test_id", "possible"])),
            table("owners", _part(found, "owner", ["repo", "symbol", "via"])),
        ]
        return fit(sections, budget, notes)

    def flows(
        self,
        project: Annotated[str | None, Field(description="A linked project, if the lake has several.")] = None,
        view: Literal["backend", "frontend", "full"] = "backend",
        containing: Annotated[str, Field(description="Only the trees with a step whose name holds this text.")] = "",
        budget: Budget = _BUDGET,
    ) -> str:
        """Trace a project's requests as trees.

        `backend`: endpoint, controller, service, repository, table. `frontend`: page to page. `full`: page to table.
        """
        with self._reader.current() as connection:
            project = project or _only_project(connection)
            notes = [f"{project} is outdated: run `codelake link {project}`"] * is_outdated(connection, project)
            steps = flows(connection, project, view, None).records()
        trees = {tuple(step["position"][:2]) for step in steps if containing.lower() in step["name"].lower()}
        wanted = trees | {tree[:1] for tree in trees}
        lines = as_tree([step for step in steps if tuple(step["position"][:2]) in wanted])
        return fit([Section("steps", [clip(printable(line)) for line in lines])], budget, notes) or "No flow matches."

    def diff(
        self,
        before: Annotated[str, Field(description="A commit, a git revision or a day (YYYY-MM-DD) that was indexed.")],
        after: str = "current",
        repo: Repo = None,
        budget: Budget = _BUDGET,
    ) -> str:
        """List the symbols that were added, removed or changed between two builds, and the edges added or removed."""
        from pipeline.query.history.diff import diff  # Polars is slow to load

        changes, left_out = diff(self._reader.lake, before, after, repo, self._reader.here)
        found = Result(["section" if name == "what" else name for name in changes.columns], changes.rows())
        sections = [
            table("symbols", _part(found, "symbol", ["repo", "change", "kind", "name", "path", "line"])),
            table("edges", _part(found, "edge", ["repo", "change", "name", "kind", "target"])),
        ]
        notes = [f"{name} has a build on only one side" for name in left_out]
        return fit(sections, budget, notes) or "The builds are equal."

    def sql(
        self,
        query: str,
        at: Annotated[str | None, Field(description="A commit or day to read, not the current builds.")] = None,
        budget: Budget = _BUDGET,
    ) -> str:
        """Run one read-only DuckDB statement on the lake, within 5 s, 10,000 rows and 256 MiB.

        `SHOW TABLES` and `DESCRIBE name` list the views and their columns. Every view has `repo`. The main ones:
        nodes(node_hash, name, symbol, qualified_name, kind, package, path, start_line, end_line, is_test, doc)
        edges(source_hash, target_hash, edge_type, provenance, confidence, path, line)
        unresolved(path, line, name, reason), files(path, language, status, reason), routes(method, url, handler_name)
        dependencies(path, name, resolved_version), package_uses, exposures, hotspots, file_changes, violations
        Macros: FROM callers('Cart.add', max_depth := 2), callees(name), impact(name), path(origin, goal).
        """
        lake = self._reader.lake
        with query_slot() if self._is_remote else nullcontext():
            result = run_guarded(
                lake, query, Limits(), self._reader.refs if at is None else refs_at(lake, at, here=self._reader.here)
            )
        with self._reader.current() as connection:
            connection.track(result)
        return fit([table("rows", result)], budget) or "No rows."


def _part(result: Result, section: str, columns: list[str]) -> Result:
    rows = (row for row in result.records() if row["section"] == section)
    return Result(columns, [tuple(row[column] for column in columns) for row in rows])


def _only_project(connection: Connection) -> str:
    names = [str(name) for (name,) in connection.query("SELECT DISTINCT project FROM projects ORDER BY ALL").rows]
    if not names:
        raise UsageError("the lake has no linked project: run `codelake link PROJECT REPO...`")
    if len(names) > 1:
        raise UsageError(f"name a project: the lake has {', '.join(names)}")
    return names[0]
