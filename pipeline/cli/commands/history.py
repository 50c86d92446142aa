"""`codelake log`, `diff`, `prove` and `verify`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from pipeline.cli.inputs import read_text
from pipeline.cli.options import (
    DEFAULT_LAKE,
    AtOption,
    Format,
    FormatOption,
    LakeOption,
    LimitOption,
    OnlyRepoOption,
    connect,
)
from pipeline.cli.output import note, show
from pipeline.errors import InputError, UsageError

if TYPE_CHECKING:
    from pipeline.query.history.proof import Proof

_NAME_HELP = "A name, symbol, qualified name, file, `path::symbol` or node hash."


def log(
    repo: OnlyRepoOption = None,
    limit: LimitOption = 50,
    at: AtOption = None,
    style: FormatOption = Format.TABLE,
    lake: LakeOption = DEFAULT_LAKE,
) -> None:
    """List the days and commits that were built, newest first."""
    from pipeline.lake.lake import Lake
    from pipeline.query.history.log import log

    columns, rows = log(Lake.open(lake), repo, at)
    show((columns, rows[:limit]), style)
    if len(rows) > limit:
        note(f"{len(rows) - limit:,} earlier snapshots are left out: raise --limit")


def diff(
    before: Annotated[str, Argument(metavar="A", help="A day, commit or revision.")],
    after: Annotated[str, Argument(metavar="B", help="The day, commit or revision to compare it with.")] = "current",
    repo: OnlyRepoOption = None,
    style: FormatOption = Format.TABLE,
    lake: LakeOption = DEFAULT_LAKE,
) -> None:
    """Show the symbols and edges that differ between two builds."""
    from pipeline.lake.lake import Lake
    from pipeline.query.history.diff import diff
    from pipeline.sources.worktrees import working_folder

    opened = connect(lake).lake if "current" in (before, after) else Lake.open(lake)  # it notes a stale build
    changes, left_out = diff(opened, before, after, repo, working_folder())
    show((changes.columns, changes.rows()), style)
    if left_out:
        note(f"left out, with a build at only one of the two: {', '.join(left_out)}")
    counts = Counter(changes.select("what", "change").rows())
    symbols = ", ".join(f"{counts['symbol', change]:,} {change}" for change in ("added", "removed", "changed"))
    note(f"symbols: {symbols}; edges: {counts['edge', 'added']:,} added, {counts['edge', 'removed']:,} removed")


def prove(
    source: Annotated[str, Argument(help=_NAME_HELP)],
    target: Annotated[str, Argument(help=_NAME_HELP)],
    edge_type: Annotated[str, Option("--type", help="The edge's type.")] = "calls",
    repo: OnlyRepoOption = None,
    at: AtOption = None,
    lake: LakeOption = DEFAULT_LAKE,
) -> None:
    """Prove that a build has an edge, or lacks it. The proof is JSON, and `verify --proof` checks it."""
    import msgspec

    from pipeline.lake.lake import Lake
    from pipeline.lake.records import CURRENT
    from pipeline.query.history.moments import refs_at
    from pipeline.query.history.proving import prove
    from pipeline.sources.worktrees import working_folder

    opened = connect(lake).lake if at is None else Lake.open(lake)  # it notes a stale build
    refs = refs_at(opened, CURRENT if at is None else at, repo, working_folder())
    proof = prove(opened, refs, source, target, edge_type.lower())
    print(msgspec.json.encode(proof).decode())
    verdict = "present" if proof.present else "absent"
    note(f"{verdict}: {proof.source.symbol} {proof.edge_type} {proof.target.symbol}; snapshot {proof.snapshot_hash}")


def verify(
    proof: Annotated[
        Path | None, Option(metavar="FILE", help="Check this proof instead, without a lake; `-` reads stdin.")
    ] = None,
    snapshot: Annotated[
        str | None, Option(metavar="HASH", help="The trusted snapshot hash to check the proof against.")
    ] = None,
    repo: OnlyRepoOption = None,
    at: AtOption = None,
    style: FormatOption = Format.TABLE,
    lake: LakeOption = DEFAULT_LAKE,
) -> None:
    """Check the lake for damage, or check a proof. It recomputes the hashes, and names each damaged or missing file."""
    if proof is None and snapshot is None:
        _verify_lake(lake, repo, at, style)
    elif proof is None or snapshot is None:
        raise UsageError("--proof and --snapshot go together: a proof holds only against a hash that you trust")
    elif repo is not None or at is not None:
        raise UsageError("a proof is checked without a lake: leave out --repo and --at")
    else:
        _show_claim(_checked_proof(proof, snapshot), style)


def _verify_lake(lake: Path, repo: str | None, at: str | None, style: Format) -> None:
    from pipeline.lake.lake import Lake
    from pipeline.lake.layout import PAST
    from pipeline.query.history.integrity import Audit, Problem

    audit = Audit(Lake.open(lake))
    problems = audit.run(repo, at)
    if problems or style != Format.TABLE:
        show((Problem._fields, problems), style)
    if problems:
        more = f" and {len(problems) - 1:,} more" if len(problems) > 1 else ""
        remedy = "delete it (a table's whole `build=` folder) and run `index`, `report` or `link` again to write it"
        if any(found.file.startswith(f"{PAST}/") for found in problems):
            remedy = "drop that repository with `codelake source remove --purge`, and add and backfill it again"
        raise InputError(f"missing or damaged: {problems[0].file}{more}: restore each, or {remedy}")
    note(f"sound: {len(audit.builds):,} builds, {audit.files:,} table files")


def _checked_proof(file: Path, snapshot: str) -> "Proof":
    from pipeline.query.history.proof import MAX_PROOF_MIB, check, read_proof

    proof = read_proof(read_text(str(file), MAX_PROOF_MIB, "name a file that `codelake prove` wrote"))
    check(proof, snapshot)
    return proof


def _show_claim(proof: "Proof", style: Format) -> None:
    claim = {"edge": "present" if proof.present else "absent", "edge_type": proof.edge_type, "url": proof.url}
    for role, end in (("source", proof.source), ("target", proof.target)):
        claim |= {role: end.symbol, f"{role}_kind": end.kind, f"{role}_package": end.package}
        if not end.attested:
            note(f"warning: the proof does not show that the {role} {end.symbol!r} exists in this snapshot")
    show((list(claim), [tuple(claim.values())]), style)
