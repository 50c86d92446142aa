"""Measures the time and memory of codelake, of the other indexers on PATH, and of parsing alone, on one repository.

    python benchmarks/indexers.py PATH [--tool NAME]... [--runs 3] [--edit FILE] [--cores 2]

Each run has a fresh clone of HEAD and an empty home folder. It indexes the clone cold, again unchanged, and again after
one function is added to a file. Times are the best of the runs; one more cold run gives the peak memory. The floor is
tree-sitter parsing the files of the edited file's language, and is timed before each run. Linux only.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from measuring import CODELAKE, Command, CommandError, Cost, measure, use_cores

ADDED = "AddedByTheBenchmark"
LANGUAGES = {  # the grammar, and a definition to add
    ".py": ("python", f"def {ADDED}():\n    return 1"),
    ".ts": ("typescript", f"function {ADDED}() {{ return 1 }}"),
    ".js": ("javascript", f"function {ADDED}() {{ return 1 }}"),
    ".go": ("go", f"func {ADDED}() int {{ return 1 }}"),
    ".rs": ("rust", f"fn {ADDED}() -> i32 {{ 1 }}"),
    ".java": ("java", f"class {ADDED} {{ int one() {{ return 1; }} }}"),
    ".cs": ("csharp", f"class {ADDED} {{ int One() {{ return 1; }} }}"),
    ".rb": ("ruby", f"def {ADDED}\n  1\nend"),
}
FLOOR = """
import multiprocessing, os, pathlib, sys
from tree_sitter_language_pack import get_parser
parser = get_parser(sys.argv[1])
def parse(file):
    parser.parse(file.read_bytes())
files = [file for file in pathlib.Path().rglob("*" + sys.argv[2]) if file.is_file()]
with multiprocessing.get_context("fork").Pool(len(os.sched_getaffinity(0))) as pool:
    pool.map(parse, files, chunksize=16)
"""
OFFLINE = {  # no telemetry, update check, download or process left behind; the two Python tools have none to stop
    "DO_NOT_TRACK": "1",
    "CODEGRAPH_TELEMETRY": "0",
    "CODEGRAPH_NO_UPDATE_CHECK": "1",
    "CODEGRAPH_NO_DOWNLOAD": "1",
    "CODEGRAPH_NO_DAEMON": "1",
    "GITNEXUS_NO_UPDATE_NOTIFIER": "1",
    "GITNEXUS_LBUG_EXTENSION_INSTALL": "load-only",
}


class Tool(NamedTuple):
    """Its commands run in the clone."""

    first: Command
    again: Command
    output: str  # the folder that it writes there


_CODELAKE = (*CODELAKE, "index", ".", "--skip-blame", "--no-enrich")
_GRAPHIFY = ("graphify", "update", ".")  # code alone: `extract` would send documents to a model
_GITNEXUS = ("gitnexus", "analyze", "--index-only")
TOOLS = {
    "codelake": Tool(_CODELAKE, _CODELAKE, ".codelake"),
    "codegraph": Tool(("codegraph", "init"), ("codegraph", "sync"), ".codegraph"),
    "code-review-graph": Tool(("code-review-graph", "build"), ("code-review-graph", "update"), ".code-review-graph"),
    "graphify": Tool(_GRAPHIFY, _GRAPHIFY, "graphify-out"),
    "gitnexus": Tool(_GITNEXUS, _GITNEXUS, ".gitnexus"),
}


class Clone(NamedTuple):
    folder: Path
    home: Path

    def run(self, command: Command, sample_every: float | None = None) -> Cost:
        """The environment starts empty, so that no tool finds a key or a setting of the user's."""
        places = {"PATH": os.environ["PATH"], "HOME": str(self.home), "TMPDIR": str(self.home), "LANG": "C.UTF-8"}
        return measure(command, sample_every=sample_every, cwd=self.folder, env=places | OFFLINE)


@contextmanager
def fresh_clone(source: Path) -> Iterator[Clone]:
    with tempfile.TemporaryDirectory() as scratch:
        clone = Clone(Path(scratch, "tree"), Path(scratch, "home"))
        clone.home.mkdir()
        measure(["git", "clone", "--quiet", "--", source, clone.folder])
        yield clone


def file_to_edit(source: Path, wanted: str | None) -> Path:
    """By default the largest file of the commonest language, if possible outside the tests."""
    with fresh_clone(source) as clone:
        listed = subprocess.check_output(["git", "ls-files", "-z"], cwd=clone.folder).split(b"\0")
        files = {Path(os.fsdecode(name)): clone.folder / os.fsdecode(name) for name in listed}
        sizes = {
            path: file.stat().st_size
            for path, file in files.items()
            if path.suffix in LANGUAGES and file.is_file() and not file.is_symlink()
        }
    if wanted and Path(wanted) in sizes:
        return Path(wanted)
    if wanted or not sizes:
        sys.exit(f"{source} has no committed {wanted or 'file'} that ends in one of {', '.join(LANGUAGES)}")
    ((suffix, _),) = Counter(path.suffix for path in sizes).most_common(1)
    return max(sizes, key=lambda path: (path.suffix == suffix, "test" not in str(path).lower(), sizes[path]))


def one_run(source: Path, tool: Tool, edited: Path) -> tuple[float, ...]:
    """The seconds of the floor, and of the tool cold, unchanged and after the edit."""
    grammar, definition = LANGUAGES[edited.suffix]
    with fresh_clone(source) as clone:
        costs = [clone.run([sys.executable, "-P", "-c", FLOOR, grammar, edited.suffix])]
        costs += clone.run(tool.first), clone.run(tool.again)
        with (clone.folder / edited).open("a") as file:
            file.write(f"\n\n{definition}\n")
        costs.append(clone.run(tool.again))
        written = (file for file in (clone.folder / tool.output).rglob("*") if file.is_file())
        if not any(ADDED.encode() in file.read_bytes() for file in written):
            raise CommandError(f"the edit of {edited} did not reach {tool.output}")
    return tuple(cost.seconds for cost in costs)


def row(source: Path, tool: Tool, edited: Path, runs: int) -> str:
    floor, *times = map(min, zip(*(one_run(source, tool, edited) for _ in range(runs)), strict=True))
    with fresh_clone(source) as clone:
        mib = clone.run(tool.first, sample_every=0.05).peak_mib
    return f"{floor:>8.2f}" + "".join(f"{seconds:>12.2f}{seconds / floor:>7.1f}x" for seconds in times) + f"{mib:>8,}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("path", type=Path)
    parser.add_argument("--tool", action="append", choices=TOOLS, help="by default, all that are on PATH")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--edit", metavar="FILE", help="relative to PATH")
    parser.add_argument("--cores", type=int, default=2)
    given = parser.parse_args()
    if min(given.runs, given.cores) < 1:
        parser.error("--runs and --cores take a number from 1")
    use_cores(given.cores)
    try:
        edited, failed = file_to_edit(given.path, given.edit), False
    except CommandError as error:
        sys.exit(str(error))
    print(f"editing {edited}; best of {given.runs} on {len(os.sched_getaffinity(0))} cores")
    print(f"{'':<18}{'floor s':>8}{'cold s':>12}{'unchanged s':>20}{'one edit s':>20}{'MiB':>16}")
    for name in given.tool or TOOLS:
        tool = TOOLS[name]
        try:
            found = shutil.which(tool.first[0])
            text = row(given.path, tool, edited, given.runs) if found else "not on PATH"
            failed |= bool(given.tool and not found)
        except CommandError as error:
            text, failed = f"failed: {error}", True
        print(f"{name:<18}{text}", flush=True)
    print(f"load {os.getloadavg()[1]:.1f}")
    sys.exit(failed)


if __name__ == "__main__":
    main()
