"""Reads a small tree of manifests and lock files in this process.

A fixture lists its files, and then under `--- rows` each file's rows. A row is the name, followed by what differs from
a direct runtime package from a registry: `"requirement"`, `=version`, `->resolved version`, and so on.
"""

import posixpath
from pathlib import Path

from extractors import registry
from extractors.dependencies.linking import link
from extractors.extract import extract
from tests.workspace import files_in

FIXTURES = {file.stem: files_in(file.read_text()) for file in sorted(Path(__file__).parent.glob("fixtures/*.txt"))}


def tree(name):
    return {path: text for path, text in FIXTURES[name].items() if path != "rows"}


def facts_of(path, content):
    data = content if isinstance(content, bytes) else content.encode()
    return extract(posixpath.basename(path), data, registry.matching(path))


def read(files):
    """The rows, and the reason for each file that was not read in full."""
    facts = {path: facts_of(path, content) for path, content in files.items()}
    linked = link({path: one.dependencies for path, one in facts.items() if one.dependencies})
    return linked.rows, {path: one.reason for path, one in facts.items() if one.status != "indexed"} | linked.partial


def described(rows):
    lines = []
    for path in sorted({row.path for row in rows}):
        lines += [f"{path}:", *sorted(f"  {_described(row)}" for row in rows if row.path == path)]
    return lines


def _described(row):
    parts = (
        row.name,
        row.requirement and f'"{row.requirement}"',
        row.version and f"={row.version}",
        row.resolved_version != row.version and f"->{row.resolved_version}",
        row.alias and f"as {row.alias}",
        row.role != "declared" and row.role,
        row.role != "constraint" and {True: "", False: "indirect", None: "direct?"}[row.is_direct],
        row.role != "constraint" and row.scope != "runtime" and (row.scope or "scope?"),
        row.origin != "registry" and row.origin,
    )
    return " ".join(filter(None, parts))
