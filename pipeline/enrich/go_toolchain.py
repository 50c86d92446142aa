"""Runs the `go` on PATH so that it downloads nothing, writes nothing into the repository, and has a time limit."""

import json
import os
import re
import shutil
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from pipeline import processes
from pipeline.errors import InputError, LimitError

OLDEST = (1, 19)
QUERY_SECONDS = 30
WORK_SECONDS = 600
PROGRAM = Path(__file__).with_name("go_types.go")
# What decides which files are built, and how they are read.
SETTINGS = ("GOVERSION", "GOOS", "GOARCH", "GOFLAGS", "CGO_ENABLED", "GOEXPERIMENT")

# Without GONOPROXY, a private module would still be fetched from its origin.
_OFFLINE = {"GOTOOLCHAIN": "local", "GOPROXY": "off", "GONOPROXY": "none", "GOSUMDB": "off", "GO111MODULE": "on"}
_FIELDS = "ImportPath,Dir,Name,GoFiles,CgoFiles,Imports,ImportMap,DepOnly,Module,Error"


class GoError(InputError):
    """A Go command failed. The message is what it printed."""


class Toolchain:
    def __init__(self) -> None:
        found = shutil.which("go")
        if not found:
            raise InputError("--full needs the Go toolchain, and `go` is not on PATH: install Go 1.19 or later")
        self._go = os.path.abspath(found)
        self._environment = os.environ | _OFFLINE
        try:
            self._settings: dict[str, str] = json.loads(self._query(Path("/"), "env", "-json"))
        except (GoError, ValueError) as error:
            raise InputError(f"{found} does not work as Go ({error}): mend it, or leave out --full") from error
        version = re.search(r"go(\d+)\.(\d+)", self._settings.get("GOVERSION", ""))
        if not version or (int(version[1]), int(version[2])) < OLDEST:
            raise InputError(f"--full needs Go 1.19 or later, and {found} is older: install a newer one")
        # `-mod=mod` would let Go edit go.mod. The last flag also keeps the value from falling back to `go env -w`'s.
        flags = [flag for flag in self._settings.get("GOFLAGS", "").split() if flag.lstrip("-") != "mod=mod"]
        self._environment["GOFLAGS"] = " ".join([*flags, "-buildvcs=false"])

    def settings(self) -> dict[str, str]:
        return {name.lower(): self._settings.get(name, "") for name in SETTINGS}

    def build_program(self, scratch: Path) -> Path:
        """Compile our type checker with the user's toolchain, so that it understands their standard library."""
        shutil.copyfile(PROGRAM, scratch / PROGRAM.name)
        host = {"GOOS": self._settings["GOHOSTOS"], "GOARCH": self._settings["GOHOSTARCH"], "CGO_ENABLED": "0"}
        plain = {"GOFLAGS": "-buildvcs=false", "GOWORK": "off"}
        try:
            self._run([self._go, "build", "-o", "types.exe", PROGRAM.name], scratch, WORK_SECONDS, host | plain)
        except GoError as error:
            raise InputError(f"Go cannot build codelake's type checker ({error}): mend Go's installation") from error
        return scratch / "types.exe"

    def work_file(self, module: Path) -> Path | None:
        """The go.work that Go would use in this module."""
        found = self._query(module, "env", "GOWORK").decode().strip()
        return None if found in ("", "off") else Path(found)

    def members(self, work: Path) -> set[Path]:
        return {(work.parent / use["DiskPath"]).resolve() for use in self._parsed(work).get("Use") or ()}

    def copy_of(self, work: Path, scratch: Path) -> Path:
        """Copy a go.work to `scratch`, because Go may write to the go.work.sum beside it unless the workspace is
        vendored.
        """
        if (work.parent / "vendor/modules.txt").exists():
            return work
        parsed = self._parsed(work)
        lines = [f"go {parsed.get('Go') or '1.18'}"]
        lines += [f"use {json.dumps(str(member), ensure_ascii=False)}" for member in sorted(self.members(work))]
        for replacement in parsed.get("Replace") or ():
            old, new = replacement["Old"], replacement["New"]
            place = new["Path"] if new.get("Version") else str((work.parent / new["Path"]).resolve())
            quoted = json.dumps(place, ensure_ascii=False)
            lines.append(f"replace {old['Path']} {old.get('Version', '')} => {quoted} {new.get('Version', '')}")
        copy = scratch / "go.work"
        copy.write_text("\n".join(lines) + "\n", encoding="utf-8")
        sums = Path(f"{work}.sum")
        Path(f"{copy}.sum").write_bytes(sums.read_bytes() if sums.is_file() else b"")
        return copy

    def check(self, program: Path, folders: Sequence[Path], work: Path | None) -> list[bytes]:
        """The program's reports on all packages in and below the folders."""
        patterns = [f"./{os.path.relpath(folder, folders[0])}/..." for folder in folders]
        command = [self._go, "list", "-e", "-deps", "-test", f"-json={_FIELDS}", *patterns]
        listing = self._run(command, folders[0], WORK_SECONDS, {"GOWORK": str(work or "off")})
        checking = [str(program), self._settings["GOARCH"]]
        return self._run(checking, program.parent, WORK_SECONDS, {}, listing).splitlines()

    def _parsed(self, work: Path) -> dict[str, Any]:
        return dict(json.loads(self._query(Path("/"), "work", "edit", "-json", str(work))))

    def _query(self, folder: Path, *words: str) -> bytes:
        return self._run([self._go, *words], folder, QUERY_SECONDS, {})

    def _run(self, command: list[str], folder: Path, seconds: float, more: dict[str, str], given: bytes = b"") -> bytes:
        """Run a command and return its output. It uses files, not pipes, which a grandchild could hold open."""
        name = " ".join([Path(command[0]).stem, command[1]])
        with TemporaryFile() as stdin, TemporaryFile() as stdout, TemporaryFile() as stderr:
            stdin.write(given)
            stdin.seek(0)
            environment = self._environment | more | {"PWD": str(folder)}
            try:
                process = processes.start(
                    command, cwd=folder, env=environment, stdin=stdin, stdout=stdout, stderr=stderr
                )
            except OSError as error:
                raise GoError(f"cannot start {command[0]}: {error.strerror}") from error
            try:
                if not processes.has_ended(process, within=seconds):
                    raise LimitError(f"`{name}` did not end within {seconds} s, so nothing was published")
            finally:
                processes.kill_tree(process)  # it stays in our process group, so that Ctrl-C reaches it too
            code = process.returncode
            stdout.seek(0)
            stderr.seek(0)
            if code < 0:
                raise LimitError(f"`{name}` was killed by signal {-code}, so nothing was published")
            if code:
                raise GoError(" ".join(stderr.read(400).decode(errors="replace").split()) or f"exit status {code}")
            return stdout.read()
