"""Runs a review: builds both sides of a change, and gathers each section's findings."""

from contextlib import closing

from pipeline import indexing
from pipeline.errors import UsageError
from pipeline.lake.config import Source
from pipeline.lake.gc.collect import collect
from pipeline.lake.lake import Lake
from pipeline.query.runners import tests_to_run
from pipeline.query.source_text import IndexedFiles
from pipeline.query.symbols import abridged
from pipeline.review import notes
from pipeline.review.broken import broken
from pipeline.review.changed_symbols import changed_symbols, untested
from pipeline.review.comparison import Comparison
from pipeline.review.cycles import new_cycles
from pipeline.review.dangling import lost_sites, vanished_names
from pipeline.review.findings import Review, Test
from pipeline.review.interfaces import Inventory, interfaces, pages, services, unanswered
from pipeline.review.known_names import KnownNames
from pipeline.review.links import Surroundings
from pipeline.review.misfit_calls import misfit_calls
from pipeline.review.owners import owners
from pipeline.review.reach import reach
from pipeline.review.revisions import Revisions, changed_paths, find_revisions
from pipeline.review.rules import new_violations
from pipeline.review.sides import Announce, build_side, plain_source
from pipeline.review.stale_imports import stale_imports
from pipeline.review.successors import successors
from pipeline.review.unread import unread
from pipeline.rules.definitions import Tables, lake_rules
from pipeline.sources.origin import Origin


def review(
    lake: Lake,
    repo: str,
    source: Source,
    revisions: str | None,
    announce: Announce = lambda _: None,
    rules: Tables | None = None,
) -> Review:
    """`revisions` is `BASE...HEAD`, `BASE..HEAD`, `COMMIT^!`, or `BASE` alone to review the working tree.

    Without it, the base is the default branch. Without `rules`, those of the lake are checked.
    """
    origin = indexing.checked_origin(lake, repo, plain_source(source))
    if origin.git is None:
        raise UsageError(f"{origin.root} is not in a git repository: run `codelake review` in a checkout")
    commits = find_revisions(origin.git, revisions)
    if commits.head is None and origin.folder is None:
        raise UsageError(f"{repo} is read from commits, and has no working tree: give a range, as in main...HEAD")
    changed = changed_paths(origin.git, commits, origin.subfolder)
    refs = [build_side(lake, repo, origin, commit, announce) for commit in commits]
    surroundings = Surroundings(lake, refs)
    base, head = map(surroundings.side, refs)
    with (
        closing(IndexedFiles(base.connection, repo, origin)) as old,
        closing(IndexedFiles(head.connection, repo, origin)) as new,
    ):
        comparison = Comparison(base, head, old, new, changed)
        found = _findings(comparison, surroundings, origin, commits, rules or lake_rules(lake))
    collect(lake, repo)
    return found


def _findings(
    comparison: Comparison, surroundings: Surroundings, origin: Origin, commits: Revisions, rules: Tables
) -> Review:
    changed = comparison.changed
    if commits.head is None:  # with content filters off, git may list a file whose indexed content is the same
        changed = [path for path in changed if path not in comparison.unchanged]
    pairs, reached = successors(comparison), reach(comparison)
    before, after = (Inventory(side, surroundings.system) for side in (comparison.base, comparison.head))
    known, misfits = KnownNames(comparison, pairs), misfit_calls(comparison, pairs)
    dangling = [use for find in (lost_sites, stale_imports, vanished_names) for use in find(comparison, known)]
    breaks = broken(comparison, known, pairs, [*dangling, *misfits.uses, *unanswered(before, after)])
    test_code = [row for row in reached.rows if row["is_test"]]
    tests = tests_to_run(comparison.head.connection, test_code)
    listed = interfaces(comparison, reached, before, after)
    found = Review(
        repo=comparison.repo,
        base=commits.base,
        head=commits.head,
        files=changed,
        symbols=changed_symbols(comparison, reached, pairs),
        broken=breaks,
        interfaces=listed,
        pages=pages(reached, before, after),
        services=services(reached, listed, comparison.repo),
        tests=[Test(test.repo, test.runner, test.id, test.path, test.possible) for test in tests],
        untested=untested(comparison, reached, pairs),
        owners=owners(comparison, changed, breaks, reached, origin.subfolder),
        cycles=new_cycles(comparison, {old.path: new.path for old, new in pairs.items() if old.kind == "file"}),
        rules=new_violations(comparison, pairs, rules),
        unread=unread(comparison, changed),
        notes=[],
    )
    found.notes.extend(notes.on_checkout(origin, commits.head))
    found.notes.extend(notes.on_tests(found, comparison, reached))
    found.notes.extend(notes.on_users(found, comparison, reached, surroundings))
    if others := abridged([name for name in rules if name not in found.rules.checked], 3):
        found.notes.append(f"rules whose `repos` does not name {found.repo} were not checked: {others}")
    if unchecked := abridged(misfits.unchecked, 3):
        found.notes.append(f"calls in {unchecked} were not checked, as the indexed source is not on this machine")
    return found
