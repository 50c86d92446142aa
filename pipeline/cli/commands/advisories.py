"""`codelake advisories load` and `exposures`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from pipeline.cli.options import DEFAULT_LAKE, AtOption, Format, FormatOption, LakeOption, OnlyRepoOption, connect
from pipeline.cli.output import note, show
from pipeline.errors import InputError

_LISTED = 10
_COLUMNS = ("repo", "name", "version", "advisory", "fixed_version", "doubt", "evidence")


def load(
    paths: Annotated[list[Path], Argument(metavar="PATH...", help="Folders, zips or files of OSV records.")],
    replace: Annotated[bool, Option("--replace", help="Drop the advisories of earlier loads.")] = False,
    lake: LakeOption = DEFAULT_LAKE,
) -> None:
    """Add OSV records to the lake. Every repository's dependencies are compared with them, now and after each build."""
    from pipeline.advisories.loading import load_advisories
    from pipeline.lake.lake import Lake
    from pipeline.rules.after_build import update_rules

    opened = Lake.open(lake)
    loaded = load_advisories(opened, paths, replace=replace)
    note(f"advisories: {loaded.read:,} read, {loaded.stored:,} in the lake; see `codelake advisories exposures`")
    if about_rules := update_rules(opened):  # a rule's query may read `exposures`
        note(f"note: {about_rules}")
    if loaded.without_package:
        note(f"records that name no package of an ecosystem that is read: {loaded.without_package:,}")
    if loaded.reading.others:
        note(f"JSON and YAML files that hold no OSV record: {loaded.reading.others:,}")
    if broken := loaded.reading.broken:
        for line in broken[:_LISTED]:
            note(f"failed: {line}")
        raise InputError(
            f"the rest was loaded, but {len(broken):,} of the files could not be read: mend or remove them"
        )


def exposures(
    advisory: Annotated[str | None, Argument(help="Only this advisory, by its id or an alias such as a CVE.")] = None,
    repo: OnlyRepoOption = None,
    at: AtOption = None,
    style: FormatOption = Format.TABLE,
    lake: LakeOption = DEFAULT_LAKE,
) -> None:
    """List the packages that advisories affect. It shows whether the code imports them, and where it calls them."""
    from pipeline.query.exposures import blind_spots, exposures
    from pipeline.query.symbols import abridged

    connection = connect(lake, at)
    found = exposures(connection, advisory, repo)
    records = found.records()
    if style != Format.TABLE:
        show(found, style)
    elif records:
        rows = [
            (
                *(row[column] for column in _COLUMNS),
                *(abridged(row[each] or [], 2) for each in ("call_sites", "routes")),
            )
            for row in records
        ]
        show(((*_COLUMNS, "call_sites", "routes"), rows), style)
    else:
        note("no loaded advisory matches a package that the manifests and lock files name")
    if any(row["evidence"] in ("imported", "not_seen") for row in records):
        note("note: a package without call sites is not shown to be safe: other packages may call it")
    if missing := sum(row["doubt"] == "not_compared" for row in records):
        note(f"note: {missing:,} rows are not compared yet: the next build or `advisories load` compares them")
    for text in blind_spots(connection, repo):
        note(f"note: {text}")
