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
    """Remove old builds and cache entries. The retention in codelake.toml says how long they are kept."""
    from pipeline.cli.output import note, show
    from pipeline.lake.gc.collect import collect_all
    from pipeline.lake.store import Lake

    sweep = collect_all(Lake.open(lake), dry_run=dry_run)
    rows = [(*item, count, sweep.sizes[item]) for item, count in sweep.counts.items()]
    show((("repo", "kind", "count", "bytes"), rows), style)
    waiting = f"; {sweep.in_grace:,} builds and layer parts are still in their grace period" if sweep.in_grace else ""
    note(f"{'would free' if dry_run else 'freed'} {sweep.sizes.total() / 1e6:,.1f} MB{waiting}")
    if sweep.problems:
        raise InputError("; ".join(sweep.problems))
