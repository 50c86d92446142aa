"""Prisma's client. It is generated, with a member for each model, so `prisma.user.findMany()` reads `User`'s table."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from extractors import expressions as ex
from pipeline.dataflow.budget import BUDGET
from pipeline.dataflow.code import Site
from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.frameworks.machinery.table_access import READ, WRITE, KnownTables, record_access

_READS = "findMany findUnique findUniqueOrThrow findFirst findFirstOrThrow count aggregate groupBy"
_WRITES = "create createMany createManyAndReturn update updateMany updateManyAndReturn upsert delete deleteMany"
_OWN_METHOD = re.compile(r".*(Many|Unique|First).*")  # names that other libraries hardly use
_CLIENT = re.compile(r"(?i).*prisma.*|db|tx|trx|transaction")
_CLIENT_TYPE = re.compile(r".*prisma.*(?:PrismaClient|TransactionClient).*")
_NESTED_WRITES = ("create", "createMany", "connectOrCreate", "update", "updateMany", "upsert", "delete", "deleteMany")
_LINKS = ("connect", "disconnect", "set", "create", "connectOrCreate")
_FILTERS = (
    "include",
    "select",
    "where",
    "orderBy",
    "_count",
    "some",
    "every",
    "none",
    "is",
    "isNot",
    "AND",
    "OR",
    "NOT",
)


class _Field(NamedTuple):
    target: str
    is_list: bool
    relation: str  # the name in `@relation`, if any


class _Schema:
    """The models of the repository's `.prisma` files."""

    def __init__(self, scan: Scan) -> None:
        self.scan, self.flow = scan, scan.flow
        self.tables: dict[str, str] = {}
        self.fields: dict[str, dict[str, _Field]] = defaultdict(dict)
        for facts in (facts for path, facts in sorted(scan.code.outlines.items()) if path.lower().endswith(".prisma")):
            self.tables |= {facts.definitions[link.source].name: link.name for link in facts.links if link.otherwise}
            for field in (one for one in facts.definitions if one.kind == "column"):
                _, declared, relation = f"{field.signature} ".split(" ", 2)
                described = _Field(declared.rstrip("[]?"), declared.endswith("]"), relation.strip())
                self.fields[facts.definitions[field.parent].name][field.name] = described
        scan.shared(KnownTables).names.update(table.lower() for table in self.tables.values())

    def models(self, call: Term) -> list[str]:
        """The models that a call is made on, if its receiver is a member of a client."""
        receiver, names = call.receiver(), list[str]()
        for origin in dict.fromkeys([receiver, *self.flow.origins(receiver)]) if receiver else ():
            member = origin.expression
            if isinstance(member, ex.Member | ex.Index) and self._is_client(origin.part(member.owner), call):
                names += [member.name] if type(member) is ex.Member else self.flow.constants(origin.part(member.key))
        models = dict.fromkeys(name[:1].upper() + name[1:] for name in names)
        known = [*(model for model in models if model in self.tables), *(n for n in names if n in self.tables)]
        return known if self.tables else list(models)

    def _is_client(self, owner: Term, call: Term) -> bool:
        if any(map(_CLIENT_TYPE.fullmatch, self.flow.callee_names(call) + self.flow.written_names(owner))):
            return True
        name = owner.spelled_name()
        has_shape = any(self.flow.field(call.argument(0), key) for key in ("where", "data"))
        is_likely = _OWN_METHOD.fullmatch(call.method_name()) or _CLIENT.fullmatch(name) or has_shape
        return bool(self.tables and is_likely)

    def _relations(self, model: str, given: Term) -> Iterator[tuple[_Field, str, Term]]:
        """The relations that an object names, each with its implicit join table and its value."""
        for name, field in self.fields[model].items():
            for value in self.flow.field(given, name) if field.target in self.tables else ():
                back = (one for key, one in self.fields[field.target].items() if (field.target, key) != (model, name))
                is_implicit = field.is_list and _Field(model, True, field.relation) in back
                yield field, f"_{field.relation or 'To'.join(sorted([model, field.target]))}" * is_implicit, value

    def _parts(self, given: Term, *keys: str) -> list[Term]:
        return [item for key in keys for value in self.flow.field(given, key) for item in self.flow.elements(value)]

    def link_nested(self, site: Site, model: str, arguments: Term) -> None:
        """Follows the relations that a call's filters, selections and nested writes name."""
        pending = [(model, arguments, READ)]
        pending += [(model, data, WRITE) for data in self._parts(arguments, "data", "create", "update")]
        seen: set[tuple[str, Term, str]] = set()
        for step in pending:  # the list grows meanwhile
            if step in seen or len(seen) > BUDGET.items:
                continue
            seen.add(step)
            model, given, access = step
            pending += [
                (model, part, access) for part in self._parts(given, *(_FILTERS if access == READ else ["data"]))
            ]
            for field, through, value in self._relations(model, given):
                table, nested = self.tables[field.target], [value]
                if access == WRITE:
                    nested, is_linked = self._parts(value, *_NESTED_WRITES), bool(self._parts(value, *_LINKS))
                    is_written = bool(nested) or (is_linked and field.is_list and not through)
                    table, through = table * is_written, through * is_linked
                record_access(self.scan, site, [table, through], access)
                pending += [(field.target, one, access) for one in nested]


def _link_tables(scan: Scan) -> None:
    schema = _Schema(scan)
    if not schema.tables and not scan.code.mentions("@prisma/client", ".prisma/client"):
        return
    for site in scan.code.named(f"{_READS} {_WRITES}".split()):
        call = Term.at(site)
        if scan.code.is_test(site) or any("prisma" not in one.unit.path for one in scan.flow.own_callees(call)):
            continue
        access, receiver = READ if call.method_name() in _READS.split() else WRITE, call.receiver()
        is_computed = receiver is not None and type(receiver.expression) is ex.Index  # as in `client[model]`
        read = partial(schema.models, call)
        for models, at in scan.flow.credited(site, read, bool) if is_computed else [(read(), site)]:
            for model in models:
                record_access(scan, at, [schema.tables.get(model, model)], access)
                if arguments := call.argument(0):
                    schema.link_nested(at, model, arguments)


FRAMEWORK = Framework(find=_link_tables)  # the client may be generated anywhere, so the schema is what shows its use
