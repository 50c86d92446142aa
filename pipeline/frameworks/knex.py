"""Knex's query builder, whose chains start from a table's name: `knex("users").where(...).update(...)`."""

import re

from extractors import expressions as ex
from pipeline.dataflow.code import Site
from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.chains import chain_of
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.frameworks.machinery.table_access import READ, WRITE, record_access

_WRITES = ("insert", "update", "upsert", "del", "delete", "truncate", "increment", "decrement")
_SOURCES = ("from", "into", "table")
_JOINS = ("join", "innerJoin", "leftJoin", "leftOuterJoin", "rightJoin", "rightOuterJoin", "fullOuterJoin", "crossJoin")
_READS = ("select", "where", "whereIn", "whereNot", "whereNull", "first", "count", "pluck", "orderBy", "distinct")
_CONNECTION = re.compile(r"(?i).*knex.*|trx|transaction")


def _is_knex(scan: Scan, start: Term) -> bool:
    """Whether the first call of a chain is made on a connection or a transaction."""
    if any(re.match(r"knex\b(?!.*\.schema\b)", name) for name in scan.flow.callee_names(start)):
        return True
    owner = start.receiver() if start.called_name() in (*_SOURCES, *_READS, *_WRITES) else start.callee()
    return bool(owner and _CONNECTION.fullmatch(owner.spelled_name()))


def _link_tables(scan: Scan) -> None:
    sites = {Term.at(site): site for site in scan.code.outside_calls([*_WRITES, *_SOURCES, *_JOINS, *_READS])}
    continued = {link for call in sites for link in list(chain_of(call))[1:]}
    for call, site in sites.items():
        chain = list(chain_of(call))
        if call not in continued and _is_knex(scan, chain[-1]):
            _link_chain(scan, site, chain)


def _calls_connection(call: Term) -> bool:
    """Whether a call is of the connection itself, as in `knex("users")` or `this.db("users")`, not of its method."""
    receiver = call.receiver()
    return receiver is None or type(receiver.expression) is ex.This or bool(_CONNECTION.fullmatch(call.called_name()))


def _link_chain(scan: Scan, site: Site, chain: list[Term]) -> None:
    access = WRITE if any(link.called_name() in _WRITES for link in chain) else READ
    for link in chain:
        name = link.called_name()
        is_start = link is chain[-1] and _calls_connection(link)
        if is_start or name in (*_SOURCES, *_JOINS):
            tables = [text.split()[0] for text in scan.flow.constants(link.argument(0)) if text.strip()]
            tables = [table for table in tables if ":" not in table]  # `knex("postgres://...")` makes a connection
            line, col = link.position
            record_access(scan, site._replace(line=line, col=col), tables, READ if name in _JOINS else access)


FRAMEWORK = Framework(packages="knex", find=_link_tables)
