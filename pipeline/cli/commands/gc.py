"""`codelake gc`."""

from typing import Annotated

from typer import Option

from pipeline.cli.options import DEFAULT_LAKE, Format, FormatOption, LakeOption
from pipeline.errors import InputError


def gc(
    dry_run: Annotated[bool, Option("--dry-run", help="Only show what would be removed.")] = False,
    style: FormatOption = Format.TABLE,
    lake: LakeOption = DEFAULT_LAKE,
) -> None:
    """Compact the past, and remove what has expired. It also converts a lake of format 1."""
    from pipeline.cli.output import note, show
    from pipeline.lake.gc.collect import collect_all
    from pipeline.lake.lake import Lake

    def progress(repo: str, done: int, total: int) -> None:
        note(f"{repo}: compacted {done:,} of {total:,} builds")

    sweep = collect_all(Lake.open(lake), dry_run=dry_run, progress=progress)
    rows = [(*item, count, sweep.sizes[item]) for item, count in sweep.counts.items()]
    show((("repo", "kind", "count", "bytes"), rows), style)
    waiting = (
        f"; {sweep.in_grace:,} unused builds and files go with a gc after their grace period" if sweep.in_grace else ""
    )
    if dry_run and sweep.compacted:
        note(f"would compact {sweep.compacted:,} builds, and free their tables after the grace period")
    note(f"{'would free' if dry_run else 'freed'} {sweep.sizes.total() / 1e6:,.1f} MB{waiting}")
    if sweep.problems:
        raise InputError("; ".join(sweep.problems))
