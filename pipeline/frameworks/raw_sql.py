"""SQL in strings, whichever driver runs it. `extractors/embedded_sql.py` has found the tables in each string."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from extractors import expressions as ex
from extractors.facts import FUNCTION_KINDS, VARIABLE_KINDS, Link, Role
from extractors.infra.sql_shapes import HOLE, Shape, shape_of
from pipeline.dataflow.code import Site
from pipeline.dataflow.terms import Term, values_of
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.frameworks.machinery.table_access import READ, WRITE, KnownTables, record_access
from pipeline.resolve.program import Symbol, Unit
from pipeline.resolve.rows import is_node

_SQUIRREL = "github.com/Masterminds/squirrel"  # a query builder for Go
_SQUIRREL_CLAUSES = "From Insert Into Replace Update Table Delete Join LeftJoin RightJoin InnerJoin"


def _link_tables(scan: Scan) -> None:
    known, is_test = scan.shared(KnownTables), scan.code.evaluator.program.is_test
    units = [unit for path, unit in scan.code.units.items() if unit.facts.links and not is_test(path)]
    uses = [use for unit in units for use in _placed(unit)]
    names = known.names | {link.name.lower() for _, link in uses if not link.optional}
    for facts in scan.code.outlines.values() if uses else ():
        names.update(one.name.lower() for one in facts.definitions if one.kind in ("table", "view"))
    unnamed: dict[Unit, dict[Symbol, list[Site]]] = defaultdict(lambda: defaultdict(list))
    for site, link in uses:
        if not link.name:
            unnamed[site.unit][site.enclosing] += [] if link.optional else [site]
        elif link.name in known.entities or not link.optional or link.name.lower() in names:
            for at in _users(scan, site):
                record_access(scan, at, known.named(link.name), link.access)
    for unit, by_function in unnamed.items():
        _link_computed_names(scan, unit, {function: sites for function, sites in by_function.items() if sites})


def _placed(unit: Unit) -> Iterator[tuple[Site, Link]]:
    """Each use with the innermost definition around its line."""
    links = sorted((link for link in unit.facts.links if link.access), key=lambda link: link.line)
    lines, owners = [link.line for link in links], [unit.symbols[0]] * len(links)
    nodes = [one for one in unit.symbols[1:] if is_node(one.whole)]
    for node in sorted(nodes, key=lambda one: one.definition.start_line - one.definition.end_line):
        for at in range(bisect_left(lines, node.definition.start_line), bisect_right(lines, node.definition.end_line)):
            if node.kind not in VARIABLE_KINDS or owners[at].kind not in FUNCTION_KINDS:
                owners[at] = node
    return ((Site(unit, ex.UNKNOWN, owner, link.line, 1), link) for owner, link in zip(owners, links, strict=True))


def _users(scan: Scan, site: Site) -> list[Site]:
    """A query that is kept in a constant counts for the code that uses the constant."""
    is_text = any(type(value.expression) in (ex.Literal, ex.Template, ex.Call) for value in values_of(site.enclosing))
    if site.enclosing.kind not in VARIABLE_KINDS or not is_text:
        return [site]
    readers = [one for one in scan.code.callers(site.enclosing, Role.READ) if one.enclosing is not site.enclosing]
    return readers if any(one.unit is site.unit for one in readers) else [site, *readers]


def _link_computed_names(scan: Scan, unit: Unit, unnamed: dict[Symbol, list[Site]]) -> None:
    """Finds the tables whose names come from a constant or a caller, by folding the arguments of the calls nearby."""
    from extractors.infra.sql_uses import accesses_in  # it imports sqlglot, which is slow to load

    def read(call: Term) -> list[tuple[str, str]]:
        folded = (text for given in call.arguments()[:3] for text in scan.flow.texts(given))
        texts = ("".join(p.text if p.path else HOLE for p in text) for text in folded if len(text) > 1)
        queries = [text for text in texts if shape_of(text) >= Shape.STATEMENT]
        return [(name, access) for uses in accesses_in(queries, math.inf) for name, access, _ in uses]

    known, settled = scan.shared(KnownTables), set()
    for site in scan.code.sites(unit) if unnamed else ():
        if site.enclosing not in unnamed:
            continue
        call = Term.at(site)
        own = read(call)
        for uses, at in scan.flow.credited(site, partial(read, call), lambda uses: all(name for name, _ in uses)):
            for name, access in uses:
                if at is site or (name, access) not in own:
                    record_access(scan, at, known.named(name), access)
            if uses and all(name for name, _ in uses):
                settled.add(site.enclosing)
    for site in (site for function, sites in unnamed.items() if function not in settled for site in sites):
        scan.findings.unresolved(site, "table", "depends_on", "dynamic_value")


def _find(scan: Scan) -> None:
    scan.later(_link_tables)  # after the ORMs, which know the tables
    if scan.code.mentions("org.springframework.jdbc"):  # for SimpleJdbcInsert
        for site in scan.code.outside_calls(["withTableName"]):
            record_access(scan, site, scan.flow.constants(Term.at(site).argument(0)), WRITE)
    for site in scan.code.outside_calls(_SQUIRREL_CLAUSES.split()) if scan.code.mentions(_SQUIRREL) else ():
        call = Term.at(site)
        if not any(name.startswith(_SQUIRREL) for one in (call, *call.chain()) for name in scan.flow.callee_names(one)):
            continue
        is_read = call.called_name().endswith("Join") or (
            call.called_name() == "From" and all(link.called_name() != "Delete" for link in call.chain())
        )
        tables = [word.strip('`"') for text in scan.flow.constants(call.argument(0)) for word in text.split()[:1]]
        record_access(scan, site, [table for table in tables if table[:1] != "("], READ if is_read else WRITE)


FRAMEWORK = Framework(find=_find)
