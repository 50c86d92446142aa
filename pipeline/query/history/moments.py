"""Finds the refs that a day, a commit or a git revision stands for, as in `--at`."""

import os
import re
from datetime import date
from pathlib import Path

from pipeline.errors import UsageError
from pipeline.lake.history import read_history
from pipeline.lake.lake import Lake
from pipeline.lake.records import COMMITS, CURRENT, Ref
from pipeline.lake.refs import all_refs, latest_ref, read_ref, repositories
from pipeline.sources.recorded import refs_seen_from

_DAY = re.compile(r"\d{4}-\d\d?-\d\d?")
_ABBREVIATION = re.compile(r"[0-9a-fA-F]{4,64}")
_HEAD = re.compile(r"(HEAD|@)(?=$|[~^])")
_UNMISTAKABLE_DIGITS = 7  # fewer may as well be a tag, such as 2024, so git is asked first


def chosen_repositories(lake: Lake, repo: str | None) -> list[str]:
    known = repositories(lake)
    if repo is not None and repo not in known:
        raise UsageError(f"the lake has no repository {repo!r}: choose from {', '.join(known) or 'none yet'}")
    return known if repo is None else [repo]


def refs_at(lake: Lake, moment: str, repo: str | None = None, here: Path | None = None) -> list[Ref]:
    """One ref for each repository that the moment means something in. `REPO:MOMENT` asks one repository.

    If the asker's folder `here` is in a worktree with its own build, `current` and `HEAD` are that worktree's.
    """
    repos = chosen_repositories(lake, repo)
    prefix, colon, rest = moment.strip().partition(":")
    repos, moment = ([prefix], rest) if colon and prefix in repos else (repos, moment.strip())
    if not repos:
        raise UsageError("the lake has no build yet: run `codelake index PATH`")
    seen = {ref.repo: ref for ref in refs_seen_from(lake, here) or ()}
    if moment == CURRENT:
        if refs := [ref for name in repos if (ref := seen.get(name) or read_ref(lake, name))]:
            return refs
        raise UsageError("no build is current: run `codelake index PATH`, or name a commit or day from `codelake log`")
    if _DAY.fullmatch(moment):
        return _at_day(lake, repos, moment)
    is_abbreviation = bool(_ABBREVIATION.fullmatch(moment))
    refs = _at_commit(lake, repos, moment) if is_abbreviation and len(moment) >= _UNMISTAKABLE_DIGITS else []
    refs = (
        refs or _at_revision(lake, repos, moment, seen) or (_at_commit(lake, repos, moment) if is_abbreviation else [])
    )
    if not refs:
        raise UsageError(
            f"the lake has no build for {moment!r}: name a day as YYYY-MM-DD, a commit from `codelake log`,"
            " or a revision that the source's git repository knows"
        )
    return refs


def ends_a_day(lake: Lake, ref: Ref) -> bool:
    """If not, as for a commit of a side branch, the ref's `day` says only when it was indexed."""
    own = read_history(lake, ref.repo).days.get(ref.day)
    return own is not None and own.build == ref.build


def _at_day(lake: Lake, repos: list[str], text: str) -> list[Ref]:
    try:
        day = date(*map(int, text.split("-"))).isoformat()
    except ValueError as error:
        raise UsageError(f"{text} is not a date ({error}): write it as YYYY-MM-DD") from error
    days = [read_history(lake, repo).days for repo in repos]
    refs = [own[latest] for own in days if (latest := max((built for built in own if built <= day), default=None))]
    if not refs:
        first = min((built for own in days for built in own), default=None)
        start = f"its first day is {first}" if first else "it has no days"
        raise UsageError(f"the lake has no build for {day} or before ({start}): backfill that day")
    return refs


def _at_commit(lake: Lake, repos: list[str], digits: str) -> list[Ref]:
    digits = digits.lower()
    found: dict[tuple[str, str], Ref] = {}
    for repo in repos:
        refs = all_refs(lake, repo)
        # A day can outlive its commit's own ref, which otherwise comes first.
        for name in sorted(refs, key=lambda name: not name.startswith(COMMITS)):
            if (commit := refs[name].commit) and commit.startswith(digits):
                found.setdefault((repo, commit), refs[name])
    if len(commits := sorted({commit for _, commit in found})) > 1:
        raise UsageError(f"{digits} starts several commits ({', '.join(c[:12] for c in commits)}): give more digits")
    return list(found.values())


def _at_revision(lake: Lake, repos: list[str], revision: str, seen: dict[str, Ref]) -> list[Ref]:
    """A repository that has the revision but no build of it is an error: leaving it out would falsify totals."""
    commits = {
        repo: commit for repo in repos if (commit := _ask_git(lake, seen.get(repo) or latest_ref(lake, repo), revision))
    }
    refs = {repo: ref for repo, commit in commits.items() for ref in _at_commit(lake, [repo], commit)}
    for repo, commit in commits.items():
        if repo not in refs:
            other = f", or ask for {next(iter(refs))}:{revision} alone" if refs else ""
            raise UsageError(
                f"the lake has no build for {revision!r} of {repo}: index it with `--commit {commit[:12]}`{other}"
            )
    return list(refs.values())


def _ask_git(lake: Lake, ref: Ref | None, revision: str) -> str | None:
    from pipeline.sources.git import Git
    from pipeline.sources.mirror import mirror
    from pipeline.sources.origin import is_remote

    if ref is None:
        return None
    if is_remote(ref.location):
        folder = mirror(lake, ref.location, refresh=False)
    else:
        folder = lake.root / os.path.expanduser(ref.location)
    if ref.branch and (head := _HEAD.match(revision)):
        revision = Git(folder).branch_ref(ref.branch) + revision[head.end() :]
    return Git(folder).commit(revision)
