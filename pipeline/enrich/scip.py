"""The enricher behind `--scip`: reads a SCIP index, after checking that it was made from the files being indexed."""

import codecs
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from extractors.paths import folders_above
from pipeline.build.draft import Draft
from pipeline.enrich.evidence import Evidence, Resolution, Workspace
from pipeline.enrich.scip_format import DEFINITION, FORWARD_DEFINITION, ScipFile
from pipeline.enrich.scip_names import Mention, StaleError, mentions, name_of
from pipeline.errors import InputError

Place = tuple[str, int, int]
Key = tuple[int, str]  # (the document's number for a local symbol, or else -1; the symbol)

_PACKAGE = re.compile(r"(?:(?:[^ ]|  )+ ){4}")  # scheme, manager, name and version
_SAMPLES = 5
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def profile(draft: Draft) -> dict[str, str]:
    return {"sha256": ScipFile(_file(draft)).digest}


def gather(workspace: Workspace) -> Evidence:
    draft = workspace.draft
    index = ScipFile(_file(draft))
    if index.digest != draft.state.profile["scip.sha256"]:
        raise InputError(f"{index.file} changed while it was being read, so nothing was published: index again")
    reader = _IndexReader(index, workspace)
    paths = _paths(index, draft)
    for number, path in enumerate(paths):
        reader.add(number, path)
    if not reader.documents:
        raise InputError(f"{index.file} covers none of the indexed files: it starts with {index.paths[0]!r}")
    reader.check_aliases()
    covered = {path for path, _ in reader.documents.values()}
    draft.state.notes.append(f"the SCIP index covers {len(covered):,} of the indexed files")
    return Evidence.of("scip_resolved", list({*reader.uses(), *reader.implementations()}))


def _file(draft: Draft) -> Path:
    assert draft.job.source.scip
    return draft.lake.local_path(draft.job.source.scip)


def _paths(index: ScipFile, draft: Draft) -> list[str]:
    """Each document's path from the source's root, which may lie above or below the index's, or on another machine."""
    job = draft.job
    ours = Path(job.folder or Path(job.git or "", job.subfolder)).as_posix().strip("/").split("/")
    theirs = unquote(index.project_root).replace("\\", "/").removeprefix("file:").strip("/").split("/")
    given = [posixpath.normpath(path.replace("\\", "/")) for path in index.paths]
    listed = {listed.path for listed in draft.state.files}

    def moved(below: list[str], above: list[str]) -> list[str]:
        start, cut = "/".join(below), "".join(f"{name}/" for name in above)
        return [
            posixpath.normpath(posixpath.join(start, path[len(cut) :])) if path.startswith(cut) else ".."
            for path in given
        ]

    shifts: list[tuple[list[str], list[str]]] = [([], [])]
    shifts += [(theirs[start:], []) for start in range(len(theirs))]
    shifts += [([], ours[start:]) for start in range(len(ours))]
    for rare in sorted(given, key=len)[-_SAMPLES:]:  # the indexer may have seen the folder under another name
        homes = [path.removesuffix(f"/{rare}") for path in sorted(listed) if path.endswith(f"/{rare}")]
        shifts += [(home.split("/"), []) for home in homes[:_SAMPLES]]

    def fit(shift: tuple[list[str], list[str]]) -> tuple[bool, int, int]:
        here, there = ours + shift[0], theirs + shift[1]
        shared = max(size for size in range(len(here) + 1) if not size or here[-size:] == there[-size:])
        files = len(listed.intersection(moved(*shift)))
        return here == there and files > 0, files, shared

    return moved(*max(shifts, key=fit))


class _IndexReader:
    def __init__(self, index: ScipFile, workspace: Workspace) -> None:
        self.index = index
        self.workspace = workspace
        self.listed = {listed.path for listed in workspace.draft.state.files}
        self.documents: dict[int, tuple[str, list[Mention]]] = {}
        self.definitions: dict[Key, set[Place]] = defaultdict(set)
        self.implements: set[tuple[Key, Key]] = set()
        self.packages: set[str] = set()  # those that the source's files define symbols of

    def add(self, number: int, path: str) -> None:
        if path not in self.workspace.files:
            is_skipped = path in self.listed or any(f"{folder}/" in self.listed for folder in folders_above(path))
            if not is_skipped and path.split("/")[0] not in ("..", ""):
                raise self._stale(path, "there is no such file")
            return
        document, marked = self.index.document(number), self.workspace.read(path).startswith(_BYTE_ORDER_MARKS)
        try:
            found = mentions(document, self.workspace.text(path), marked=marked)
        except StaleError as fault:
            raise self._stale(path, str(fault)) from fault
        self.documents[number] = path, found
        for mention in found:
            if mention.roles & DEFINITION:
                self.definitions[_key(number, mention.symbol)].add((path, mention.line, mention.col))
                self.packages.add(_package(mention.symbol))
        self.implements.update(
            (_key(number, symbol.symbol), _key(number, relationship.symbol))
            for symbol in document.symbols
            for relationship in symbol.relationships
            if relationship.is_implementation
        )

    def check_aliases(self) -> None:
        """Raise if a symbol appears under another name that no file declares as an alias, which means a stale index."""
        renamed = [(path, found) for path, all_found in self.documents.values() for found in all_found if found.renamed]
        aliases = {found.word for _, found in renamed if found.declares_alias}
        for path, found in renamed:
            # A library may rename what it exports, in files that the index does not hold.
            if found.word not in aliases and (-1, found.symbol) in self.definitions:
                raise self._stale(path, f"line {found.line} has {found.word}, not {name_of(found.symbol)}")

    def uses(self) -> Iterator[Resolution]:
        for number, (path, found) in self.documents.items():
            for mention in found:
                if mention.roles & (DEFINITION | FORWARD_DEFINITION):
                    continue
                place, symbol = (path, mention.line, mention.col), mention.symbol
                if targets := self.definitions.get(_key(number, symbol)):
                    yield from (Resolution(*place, *target, mention.edge_type) for target in targets)
                elif (package := _package(symbol)) and package not in self.packages:
                    yield Resolution(*place, None, target_name=name_of(symbol))

    def implementations(self) -> Iterator[Resolution]:
        for implementer, implemented in self.implements:
            for place in self.definitions.get(implementer, ()):
                yield from (
                    Resolution(*place, *target, "implements") for target in self.definitions.get(implemented, ())
                )

    def _stale(self, path: str, reason: str) -> InputError:
        return InputError(f"{self.index.file} was made from other content: {path}: {reason}; run the indexer again")


def _key(document: int, symbol: str) -> Key:
    return document if symbol.startswith("local ") else -1, symbol


def _package(symbol: str) -> str:
    found = _PACKAGE.match(symbol)
    return found.group() if found else ""
