"""The enricher behind `--full`: asks go/types where each name is defined, in the Go packages that compile."""

import codecs
import hashlib
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
from msgspec import Struct

from pipeline.build.draft import Draft
from pipeline.enrich.evidence import Evidence, Resolution, Workspace
from pipeline.enrich.go_toolchain import PROGRAM, GoError, Toolchain
from pipeline.errors import InputError
from pipeline.identity import key

_NAMED_PROBLEMS = 5
_PROVENANCE = "compiler_resolved"


class Place(Struct, rename="pascal", frozen=True):
    file: str
    line: int
    col: int
    name: str


class Use(Struct, rename="pascal"):
    line: int
    col: int
    name: str
    role: str
    target: Place


class Report(Struct, rename="pascal"):
    """A line of `go_types.go`'s output."""

    package: str
    problem: str = ""
    uses: dict[str, list[Use]] = {}
    implements: list[tuple[Place, Place]] = []


def profile(draft: Draft) -> dict[str, str]:
    if not any(listed.path.endswith(".go") and listed.status == "indexed" for listed in draft.state.files):
        return {}
    return Toolchain().settings() | {"program": hashlib.sha256(PROGRAM.read_bytes()).hexdigest()}


def gather(workspace: Workspace) -> Evidence:
    state, root = workspace.draft.state, workspace.folder.resolve()
    paths = {path for path in workspace.files if path.endswith(".go")}
    if not paths:
        state.notes.append("--full changes nothing: there are no Go files")
        return Evidence.of(_PROVENANCE, [])
    places = _Places(workspace, root)
    resolutions: list[Resolution] = []
    checked: set[str | None] = set()
    problems: dict[str, str] = {}
    for report in _reports(root, _modules(root, paths)):
        if report.problem:
            problems.setdefault(report.package, " ".join(report.problem.replace(f"{root}/", "").split())[:300])
        checked.update(map(places.path, report.uses))
        resolutions += places.resolutions(report)
    messages = [f"{package}: {problem}" for package, problem in problems.items()]
    if not checked & paths:
        cause = messages[0] if messages else "no Go file is built in a module with a go.mod"
        raise InputError(f"--full found no Go package that compiles ({cause}): see that `go vet ./...` runs")
    state.notes.append(f"Go checked {len(checked & paths):,} of {len(paths):,} files; any others keep their own edges")
    state.notes += [f"does not compile: {problem}" for problem in messages[:_NAMED_PROBLEMS]]
    if len(messages) > _NAMED_PROBLEMS:
        state.notes.append(f"{len(messages) - _NAMED_PROBLEMS:,} more Go packages do not compile")
    if problems:  # the cause may lie outside the files, as a module not yet downloaded does: the next run asks again
        state.build_id = key(state.build_id, *sorted(problems), *sorted(filter(None, checked)))
    return Evidence.of(_PROVENANCE, resolutions)


def _modules(root: Path, paths: set[str]) -> list[Path]:
    """The modules that hold these files, except in folders that Go ignores. A module may start above the root."""
    found = set()
    for folder in {Path(path).parent for path in paths}:
        if not any(name == "testdata" or name.startswith(("_", ".")) for name in folder.parts):
            above = (root / folder / "go.mod").parents
            found.add(next((place for place in above if (place / "go.mod").is_file()), None))
    return sorted(module for module in found if module)


def _reports(root: Path, modules: list[Path]) -> Iterator[Report]:
    """Type-check the modules. Those of one go.work are checked together, and each other one by itself."""
    go = Toolchain()
    members = cache(go.members)

    def failure(module: Path, error: GoError) -> Report:
        return Report(str(module.relative_to(root) / "go.mod") if module.is_relative_to(root) else "go.mod", str(error))

    groups: dict[tuple[Path | None, Path | None], list[Path]] = defaultdict(list)
    for module in modules:
        try:
            work = go.work_file(module)
            groups[(work, None) if work and module in members(work) else (None, module)].append(module)
        except GoError as error:
            yield failure(module, error)
    if not groups:
        return
    with TemporaryDirectory(prefix="codelake-") as temporary:
        scratch = Path(temporary).resolve()
        program = go.build_program(scratch)
        for (work, _), group in groups.items():
            folders = [module if module.is_relative_to(root) else root for module in group]
            try:
                lines = go.check(program, folders, work and go.copy_of(work, scratch))
            except GoError as error:
                yield failure(group[0], error)
            else:
                yield from (msgspec.json.decode(line, type=Report) for line in lines)


class _Places:
    """Converts Go's positions to our paths, lines and columns."""

    def __init__(self, workspace: Workspace, root: Path) -> None:
        self._workspace = workspace
        self._root = root
        self.path = cache(self._path)
        self._place = cache(self._find)

    def resolutions(self, report: Report) -> Iterator[Resolution]:
        for file, uses in report.uses.items():
            for use in uses:
                if not (place := self._find(Place(file, use.line, use.col, use.name))):
                    continue
                if self.path(use.target.file) is None:
                    yield Resolution(*place, None)
                elif target := self._place(use.target):
                    yield Resolution(*place, *target, use.role or None)
        for implementer, interface in report.implements:
            if (place := self._place(implementer)) and (target := self._place(interface)):
                yield Resolution(*place, *target, "implements")

    def _path(self, file: str) -> str | None:
        """A file's path in the repository, or None for a file of a library."""
        if not Path(file).is_relative_to(self._root):
            return None
        path = Path(file).relative_to(self._root)
        return path.as_posix() if "vendor" not in path.parts or path.as_posix() in self._workspace.files else None

    def _find(self, place: Place) -> tuple[str, int, int] | None:
        path, col = self.path(place.file), place.col
        if path is None or path not in self._workspace.files:
            return None
        if place.line == 1 and self._workspace.read(path).startswith(codecs.BOM_UTF8):
            col -= len(codecs.BOM_UTF8)
        # To Go, a carriage return alone ends no line.
        return (path, place.line, col) if self._workspace.name_at(path, place.line, col) == place.name else None
