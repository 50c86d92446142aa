"""Finds the methods that override a library's, in languages that mark an override. The library calls them."""

from collections.abc import Iterable

from pipeline.dataflow.code import Site
from pipeline.frameworks.machinery.classes import declared_members, lineage
from pipeline.frameworks.machinery.framework import Scan
from pipeline.resolve.program import Symbol

# Most code that uses an object never prints or compares it, so its class does not `run` these.
_OF_EVERY_OBJECT = frozenset({"tostring", "equals", "hashcode", "gethashcode", "clone", "finalize"})


def run_library_overrides(scan: Scan, overrides: Iterable[Symbol]) -> None:
    """Records each override as a hook, unless an ancestor in the repository declares the method."""
    for method in overrides:
        cls, written = method.parent, method.definition
        if cls is None or not any(part.definition.bases for part in (cls.whole, *cls.whole.parts)):
            continue
        inherited = (one for above in lineage(scan.code, cls)[1:] for one in declared_members(above, method.kind))
        shape = written.name, len(written.parameters)
        is_own = any((one.definition.name, len(one.definition.parameters)) == shape for one in inherited)
        if not is_own and written.name.lower() not in _OF_EVERY_OBJECT:
            scan.findings.entry_point(method, "hook")
            scan.findings.runs(cls, method, Site.of(method))
