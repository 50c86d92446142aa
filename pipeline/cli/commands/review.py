"""`codelake review`."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from pipeline.cli import source_flags as flags
from pipeline.cli.options import DEFAULT_LAKE, LakeOption
from pipeline.cli.output import note
from pipeline.cli.rules_file import RulesOption, read_rules
from pipeline.errors import UsageError

if TYPE_CHECKING:
    from pipeline.build.draft import Progress

_FINDINGS = {"broken": "broken symbols", "rules": "new violations", "untested": "untested functions"}


class Format(StrEnum):
    MARKDOWN = "markdown"
    JSON = "json"


def review(
    revisions: Annotated[
        str | None,
        Argument(
            metavar="[BASE...HEAD]",
            help="A range, or BASE alone for the working tree. By default BASE is the default branch.",
        ),
    ] = None,
    fail_on: Annotated[
        list[str] | None, Option(metavar="broken|rules|untested", help="Exit with 1 on such a finding; repeatable.")
    ] = None,
    rules: RulesOption = None,
    limit: Annotated[int, Option(min=1, max=10_000, help="The most entries in each list; JSON has all.")] = 15,
    folder: Annotated[Path, Option("--path", help="A folder of the checkout.")] = Path(),
    repo: flags.RepoOption = None,
    subfolder: flags.SubfolderOption = None,
    exclude: flags.ExcludeOption = None,
    style: Annotated[
        Format, Option("--format", case_sensitive=False, help="How to print the report.")
    ] = Format.MARKDOWN,
    lake: LakeOption = DEFAULT_LAKE,
) -> None:
    """Review a change: what it breaks, what it reaches, and which tests to run. It builds the sides that it lacks."""
    import msgspec

    from pipeline.python_gc import python_gc_paused
    from pipeline.review.checkout import source_to_review
    from pipeline.review.markdown import MAX_CHARACTERS, ROWS, as_markdown
    from pipeline.review.reviewing import review
    from pipeline.review.rules import rules_for
    from pipeline.rules.definitions import lake_rules
    from pipeline.sources.choice import absolute_location
    from pipeline.sources.origin import locate
    from pipeline.sources.repository import find_repository

    failing = [name for names in fail_on or () for name in flags.listed(names.lower())]
    if unknown := [name for name in failing if name not in _FINDINGS]:
        raise UsageError(f"--fail-on takes broken, rules or untested, not {unknown[0]!r}")
    tables = read_rules(rules)
    folder = Path(absolute_location(str(folder.absolute())))
    if (git := find_repository(folder)) is None:
        raise UsageError(f"{folder} is not in a git repository: run `codelake review` in a checkout")
    if lake == DEFAULT_LAKE and not lake.exists() and not git.is_bare:
        lake = git.folder / lake
    given = flags.source_settings(None, None, subfolder, exclude, False, None, False)
    opened, _, _ = flags.choose_source(lake, str(folder), repo, given)
    name, source = source_to_review(opened, folder, repo, given)
    if source.url is None:
        flags.claim_name(opened, name, locate(opened, source), is_chosen=repo is not None, moves_current=False)
    if "rules" in failing and not rules_for(name, tables or lake_rules(opened)):
        raise UsageError(f"no rule applies to {name}: pass --rules FILE, or the --repo that a rule's `repos` names")
    with python_gc_paused():
        found = review(opened, name, source, revisions, _announce, tables)
    if style is Format.JSON:
        print(msgspec.json.format(msgspec.json.encode(found).decode(), indent=1))
    else:
        sys.stdout.write(as_markdown(found, MAX_CHARACTERS * max(limit // ROWS, 1), limit))
    sys.stdout.flush()
    if "rules" in failing and found.rules.errors:
        raise UsageError(f"rule {found.rules.errors[0].rule}: {found.rules.errors[0].error}")
    if counts := [f"{_FINDINGS[name]}: {count}" for name in dict.fromkeys(failing) if (count := found.count(name))]:
        note(f"codelake: the review failed ({', '.join(counts)})")
        raise Exit(1)


def _announce(side: str) -> "Progress":
    from pipeline.cli.reporting import ProgressLine

    note(f"building {side}")
    return ProgressLine()
