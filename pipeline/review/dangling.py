"""Finds the references that the head still makes to definitions which only the base offers.

A name that is not found in the repository often resolves to an external node, and a read of one leaves no row at all.
So most rules here tell a name that is really gone from one that a library now provides.
"""

import re
from collections.abc import Iterator
from typing import Final

from extractors.facts import VARIABLE_KINDS
from extractors.registry import LANGUAGES, program_of
from pipeline.query.changes.remaining_uses import module_name
from pipeline.query.symbols import ask
from pipeline.review.comparison import Comparison, Node
from pipeline.review.findings import Use
from pipeline.review.known_names import KnownNames
from pipeline.review.links import Side
from pipeline.review.sites import Outcome, Site, carried, sites_of

Verdict = bool | None  # as `Use.possible`, or None if the reference is not broken
CERTAIN: Final = False
POSSIBLE: Final = True

_NOT_FOUND = ("undefined_name", "no_such_member", "no_such_module", "no_such_page", "unknown_receiver")
# In these, a receiver's type is often unknown, and a method may replace a library's without saying so.
_DYNAMIC = ("python", "typescript", "ruby")


def lost_sites(comparison: Comparison, known: KnownNames) -> Iterator[tuple[Node, Use]]:
    """References that led to a definition in the base, are written alike in the head, and lead nowhere."""
    targets = {node.node_hash: node for node in [*known.withdrawn, *comparison.removed]}
    judge = _Judge(comparison, known)
    removed = {node.node_hash for node in comparison.removed}
    # A definition that is only no longer exported is still seen in its own file.
    sites = sites_of(comparison.base, targets)
    sites = [site for site in sites if site.node_hash in removed or site.path != targets[site.node_hash].path]
    for site, outcomes in carried(comparison, sites).items():
        node = targets[site.node_hash]
        if (verdict := judge.verdict(node, site, outcomes)) is not None:
            yield node, Use(verdict, site.repo, site.path, site.line, "")


def vanished_names(comparison: Comparison, known: KnownNames) -> Iterator[tuple[Node, Use]]:
    """References without a target, to a name that no longer means anything. The base may have had no edge for them."""
    vanished = {
        (node.program, node.name): node
        for node in comparison.removed
        if node.language in LANGUAGES and node.kind not in ("file", "package")
        if not known.is_defined(node) and not known.is_library_name(node, node.name)
        if not node.owner or (known.owner_now(node) and not known.is_marked_override(node))
    }

    def dangling(side: Side) -> list[tuple[str, str, int, bool, bool]]:
        names = sorted({name for _, name in vanished})
        return ask(side.connection, "dangling_names", repo=comparison.repo, names=names, modules=[]).rows

    before = {(name, path) for name, path, *_ in dangling(comparison.base)} if vanished else set()
    for name, path, line, is_sure, is_import in dangling(comparison.head) if vanished else ():
        node = vanished.get((program_of(comparison.head_files.languages.get(path) or ""), name))
        is_certain = is_sure and (name, path) not in before and not (is_import and node and node.owner)
        if node and (
            is_certain or (node.kind in ("method", "property") and node.language in _DYNAMIC and not is_import)
        ):
            yield node, Use(CERTAIN if is_certain else POSSIBLE, comparison.repo, path, line, "")


class _Judge:
    def __init__(self, comparison: Comparison, known: KnownNames) -> None:
        self._comparison, self._known, self._edits = comparison, known, comparison.edits

    def verdict(self, node: Node, site: Site, outcomes: list[Outcome]) -> Verdict:
        reasons = {one.reason for one in outcomes if not one.is_external}
        if not reasons.issubset(_NOT_FOUND):  # it has a target, or several
            return None
        if not site.is_name or node.language not in LANGUAGES:
            return CERTAIN if reasons else self._on_mention(node, site)
        external = next((one.target for one in outcomes if one.is_external), None)
        if node.owner:
            return self._on_member(node, reasons, None if site.repo != self._comparison.repo else external)
        if reasons:
            return CERTAIN
        if site.repo != self._comparison.repo or external is None:
            return None if self._may_come_from_library(node, site) else CERTAIN
        return self._on_external(node, site, external)

    def _on_mention(self, node: Node, site: Site) -> Verdict:
        """A request or a setting names what it needs. The sender of a signal names no receiver."""
        if node.kind in ("route", "page"):
            return None if site.edge_type == "runs" or self._known.has_symbol(node) else CERTAIN
        if site.repo != self._comparison.repo or self._known.is_defined(node):
            return None
        text = "".join((self._comparison.head_files.lines(site.path) or [])[site.line - 1 : site.line])
        if not re.search(rf"(?<![\w$]){re.escape(node.name)}(?![\w$])", text):
            return None
        # A setting may have a default. A format that records no failure has other ways, as a Makefile has files.
        return CERTAIN if site.provenance == "framework" and node.kind not in VARIABLE_KINDS else POSSIBLE

    def _on_member(self, node: Node, reasons: set[str | None], external: str | None) -> Verdict:
        owner = self._known.owner_now(node)
        if owner is None:  # the uses of the type itself are reported
            return None
        # A new base type may have the member. The graph says so unless it is a library's, or a TypeScript union.
        is_redeclared = (node.path, node.owner) in self._known.redeclared
        is_open = owner in self._known.built_on_library or (is_redeclared and node.language == "typescript")
        if reasons:
            return POSSIBLE if "unknown_receiver" in reasons or (is_redeclared and is_open) else CERTAIN
        if (is_redeclared and (is_open or external)) or self._known.is_marked_override(node):
            return None
        if external is None:
            return POSSIBLE if is_open else CERTAIN
        return None if node.language in _DYNAMIC and self._known.is_library_name(node, node.name) else CERTAIN

    def _on_external(self, node: Node, site: Site, external: str) -> Verdict:
        if self._known.is_new_dependency(external):
            return None
        own_names = node.qualified_name, f"{module_name(node.path) or node.path}.{node.name}"
        is_passed_on = node.path in self._edits and node.name in self._edits[node.path].new.provided
        if node.kind == "package" and node.language == "csharp":  # a library may declare the namespace too
            return POSSIBLE
        if site.edge_type == "imports" or ("." in external and external.endswith(own_names) and not is_passed_on):
            return CERTAIN
        if "." in external or self._known.is_library_name(node, external) or self._may_come_from_library(node, site):
            return None
        return POSSIBLE if self._known.new_in_manifests and node.language in ("ruby", "csharp") else CERTAIN

    def _may_come_from_library(self, node: Node, site: Site) -> bool:
        """Whether the change imports the name, or everything, from somewhere else."""
        own = self._edits.get(node.path)
        user = self._edits.get(site.path) if site.repo == self._comparison.repo else None
        if any(edit and edit.gains_wildcard for edit in (own, user)):
            return True
        # If the repository still has the name, a file that passes it on would have led to that.
        passing_on = filter(None, [own]) if self._known.is_defined(node) else self._edits.values()
        return any(node.name in edit.rebound and node.name in edit.new.provided for edit in passing_on)
