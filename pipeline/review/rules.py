"""Finds the violations of rules that a change adds: those of the head that match none of the base.

A violation is known by its rule, source and target, after following what was renamed or moved. Its line does not count.
"""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping

from msgspec.structs import replace

from pipeline.lake.reading import read_build
from pipeline.lake.refs import current_refs
from pipeline.lake.rules_sql import named_repos, reason_of
from pipeline.review.comparison import Comparison, Node
from pipeline.review.findings import RuleError, Rules, RuleViolation
from pipeline.rules.definitions import Tables
from pipeline.rules.evaluation import evaluate
from pipeline.rules.outcomes import MAX_VIOLATIONS, Outcome, Violation

_NUMBER = re.compile(r"#\d+")  # tells namesakes apart, and shifts when one is added

Key = Callable[[Violation], Hashable]


def rules_for(repo: str, tables: Tables) -> Tables:
    return {name: table for name, table in tables.items() if repo in (named_repos(table) or [repo])}


def new_violations(comparison: Comparison, successors: Mapping[Node, Node], tables: Tables) -> Rules:
    """Each side is checked together with the current builds of the lake's other repositories."""
    lake, repo = comparison.head.connection.lake, comparison.repo
    if not (tables := rules_for(repo, tables)):
        return Rules()
    others = [ref for ref in current_refs(lake) if ref.repo != repo]
    manifests = lake.map(lambda ref: read_build(lake, ref.repo, ref.build), others)
    others = [ref for ref, manifest in zip(others, manifests, strict=True) if manifest]
    present = {repo, *(ref.repo for ref in others)}  # a CI job's lake may lack the others that a rule names
    tables = {
        name: table | {"repos": sorted(present.intersection(repos))} if (repos := named_repos(table)) else table
        for name, table in tables.items()
    }
    base, head = (evaluate(lake, tables, [side.ref, *others], None) for side in (comparison.base, comparison.head))
    renames = _Renames(comparison, successors)
    violations, errors, known, fixed = [], [], 0, 0
    for (name, table), before, after in zip(tables.items(), base, head, strict=True):
        if error := _error(table, before, after):
            errors.append(RuleError(name, error))
            continue
        old, new = list(map(renames.followed, before.violations)), after.violations
        for key in (_step, _files) if "no_cycles" in table else (_ends,):
            old, new = _unpaired(old, new, key), _unpaired(new, old, key)
        known, fixed = known + len(after.violations) - len(new), fixed + len(old)
        reason = reason_of(table)
        violations += [RuleViolation(name, v.repo, v.path, v.line, v.source, v.target, v.message, reason) for v in new]
    return Rules(list(tables), violations, errors, known, fixed)


def _error(table: Tables, base: Outcome, head: Outcome) -> str | None:
    """A selector may match nothing in the base, since the change may add its folder. A query must run on both sides."""
    if head.error:
        return head.error
    if base.error and "sql" in table:
        return f"on the base: {base.error}"
    if base.capped or head.capped:
        return f"its query returns more than {MAX_VIOLATIONS:,} rows, too many to compare: narrow it"
    return None


def _ends(one: Violation) -> Hashable:
    if one.source is None and one.target is None:  # a query's row that names neither
        return one.repo, one.path, one.message
    source, target = (_NUMBER.sub("", name or "") for name in (one.source, one.target))
    return one.repo, one.path, source, one.target_repo, one.target_path, target


def _step(one: Violation) -> Hashable:
    return one.repo, one.source, one.target_repo, one.target


def _files(one: Violation) -> Hashable:
    """Knows a cycle's step again after its members were renamed."""
    return one.repo, one.path, one.target_repo, one.target_path


def _unpaired(own: list[Violation], others: list[Violation], key: Key) -> list[Violation]:
    """Each of the others pairs with at most one."""
    left, found = Counter(map(key, others)), []
    for one in own:
        left[key(one)] -= 1
        if left[key(one)] < 0:
            found.append(one)
    return found


class _Renames:
    """Gives a violation of the base the names that its files and definitions have in the head."""

    def __init__(self, comparison: Comparison, successors: Mapping[Node, Node]) -> None:
        self._repo = comparison.repo
        self._nodes = {(old.path, old.symbol): (new.path, new.symbol) for old, new in successors.items()}
        self._files = _moved_files(comparison, successors)
        pairs = [(old.symbol, new.symbol) for old, new in successors.items() if old.symbol != new.symbol]
        self._symbols = dict(pairs) | self._files | _moved_packages(comparison, self._files)

    def followed(self, one: Violation) -> Violation:
        if one.repo == self._repo:
            path, source = self._follow(one.path, one.source)
            one = replace(one, path=path, source=source)
        if one.target_repo == self._repo or (one.repo == self._repo and one.edge_type is None):
            path, target = self._follow(one.target_path, one.target)
            one = replace(one, target_path=path, target=target)
        return one

    def _follow(self, path: str | None, name: str | None) -> tuple[str | None, str | None]:
        if path is None:
            return None, name and self._symbols.get(name, name)
        return self._nodes.get((path, name or "")) or (
            self._files.get(path, path),
            name and self._files.get(name, name),
        )


def _moved_files(comparison: Comparison, successors: Mapping[Node, Node]) -> dict[str, str]:
    """A file that is gone went where most of its definitions did, or else where the files of its folder did."""
    gone, new = (
        {node.path for node in nodes if node.kind == "file"} for nodes in (comparison.removed, comparison.added)
    )
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for before, after in successors.items():
        if before.path in gone and after.path in new:
            votes[before.path][after.path] += 1
    moved = {path: own.most_common(1)[0][0] for path, own in votes.items()}
    folders = {posixpath.dirname(path): posixpath.dirname(target) for path, target in sorted(moved.items())}
    for path in gone - moved.keys():
        folder, name = posixpath.split(path)
        if folder in folders and (target := posixpath.join(folders[folder], name)) in new:
            moved[path] = target
    return moved


def _moved_packages(comparison: Comparison, moved: Mapping[str, str]) -> dict[str, str]:
    """Where an import names a package, as in Go, the package is renamed with its files."""
    new = {node.path: node.qualified_name for node in comparison.added if node.kind == "file"}
    return {
        node.qualified_name: new[moved[node.path]]
        for node in comparison.removed
        if node.kind == "file" and node.path in moved
    }
