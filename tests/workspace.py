"""A scratch folder with repositories and a lake, driven through the front door."""

import contextlib
import io
import json
import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from pipeline.cli import main

COMMAND = [sys.executable, "-P", "-m", "pipeline.cli"]
DIGEST = """
SELECT (SELECT md5(string_agg(e::VARCHAR, '' ORDER BY edge_hash)) FROM edges e) AS edges,
       (SELECT md5(string_agg(n::VARCHAR, '' ORDER BY node_hash)) FROM nodes n) AS nodes,
       (SELECT md5(string_agg(u::VARCHAR, '' ORDER BY u::VARCHAR)) FROM unresolved u) AS unresolved,
       (SELECT md5(string_agg(x::VARCHAR, '' ORDER BY x::VARCHAR)) FROM exports x) AS exports
"""


def files_in(fixture_text):
    """The files of a fixture by their paths. Each starts with a line `--- path`."""
    _, *parts = re.split(r"^--- (.+)\n", fixture_text, flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))


class Outcome(NamedTuple):
    code: int
    out: str
    err: str


class Workspace:
    def __init__(self, folder: Path):
        self.folder = folder
        self.repo = folder / "shop"
        self.lake = folder / "lake"

    def write(self, files, repo=None):
        """Text is dedented, bytes go as they are, and None deletes."""
        root = self.folder / repo if repo else self.repo
        root.mkdir(parents=True, exist_ok=True)
        for path, content in files.items():
            file = root / path
            file.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                file.unlink()
            else:
                file.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).encode())
        return root

    def git(self, *words, repo=None, env=None):
        root = self.folder / repo if repo else self.repo
        done = subprocess.run(
            ["git", "-C", root, *words], env=os.environ | (env or {}), capture_output=True, check=True
        )
        return done.stdout.decode().strip()

    def commit(self, files, when="2024-01-01T12:00:00+00:00", repo=None, author="dev"):
        if not (self.write(files, repo) / ".git").exists():
            self.git("init", "-q", "-b", "main", repo=repo)
        who = {"NAME": author, "EMAIL": f"{author}@example.test", "DATE": when}
        env = {f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in who.items()}
        self.git("add", "-A", repo=repo)
        self.git("commit", "-q", "--allow-empty", "-m", "Change", repo=repo, env=env)
        return self.git("rev-parse", "HEAD", repo=repo)

    def attempt(self, *words):
        """Run a command in this process, which saves the imports."""
        out, err, code = io.StringIO(), io.StringIO(), 0
        argv = ["codelake", *map(str, words), "--lake", str(self.lake)]
        with mock.patch.object(sys, "argv", argv), contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
            try:
                main()
            except SystemExit as end:
                code = end.code or 0
        return Outcome(code, out.getvalue(), err.getvalue())

    def run(self, *words):
        outcome = self.attempt(*words)
        assert outcome.code == 0, outcome.err
        return outcome

    def index(self, files=None, *flags, repo=None):
        return self.run("index", self.write(files or {}, repo), *flags)

    def rows(self, *words):
        return json.loads(self.run(*words, "--format", "json").out)

    def sql(self, query, *flags):
        return [tuple(row.values()) for row in self.rows("sql", query, *flags)]

    def edges(self, edge_type):
        """(source, target) pairs, each as `path::symbol`, `path::` for a file, or a bare name if it has no path."""
        name = "if({0}.path IS NULL, {0}.symbol, {0}.path || '::' || if({0}.kind = 'file', '', {0}.symbol))"
        return set(
            self.sql(
                f"SELECT {name.format('s')} AS source, {name.format('t')} AS target FROM edges"
                " JOIN nodes s ON s.node_hash = source_hash JOIN nodes t ON t.node_hash = target_hash"
                f" WHERE edge_type = '{edge_type}'"
            )
        )
