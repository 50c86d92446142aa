"""Functions that are chosen by a key: `this["on" + kind]()`, and tables that code fills with `set` or `push`."""

from fnmatch import fnmatchcase
from functools import partial

from extractors import expressions as ex
from extractors.facts import FUNCTION_KINDS, VARIABLE_KINDS
from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.computed_calls import computed_calls
from pipeline.frameworks.machinery.conventions import members_named
from pipeline.frameworks.machinery.exports import properties_or_exports
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.names import glob_of
from pipeline.frameworks.machinery.object_literals import functions_of
from pipeline.resolve.rows import is_node
from pipeline.resolve.values import Instance, This


def link_computed_members(scan: Scan) -> None:
    """`owner[key]()` refers to each function of a class or an object literal that the key may name."""
    flow = scan.flow
    for site, owner, key in scan.shared(computed_calls):
        patterns = [glob_of(text) for text in flow.texts(key)] or ["*"]
        members = [
            (one.name, function) for one in properties_or_exports(flow, owner) for function in functions_of(flow, one)
        ]
        if not members and isinstance(value := flow.value(owner), Instance | This) and value.cls.kind == "class":
            members = [(one.definition.name, one) for one in members_named(scan, value.cls, "(?!constructor$).*")]
        for name, member in members:
            is_code = member.kind in FUNCTION_KINDS and member is not site.enclosing and is_node(member)
            if is_code and any(fnmatchcase(name, pattern) for pattern in patterns):
                scan.findings.link(site, member, "references")


def link_registries(scan: Scan) -> None:
    """A top-level `Map`, `Set` or array runs the named functions that are put in it, also through a wrapper."""
    flow = scan.flow
    for site in scan.code.outside_calls(["set", "add", "push"]):
        call = Term.at(site)
        receiver, given = call.receiver(), call.argument(-1)
        if receiver is None or given is None or type(receiver.expression) is not ex.Name:
            continue
        table = flow.definition(receiver)
        if table and is_node(table) and table.kind in VARIABLE_KINDS and type(flow.value(receiver)) is Instance:
            for functions, at in flow.credited(site, partial(flow.functions, given), bool):
                for function in functions if not scan.code.is_test(at) else ():
                    if is_node(function):
                        scan.findings.runs(table, function, at)
