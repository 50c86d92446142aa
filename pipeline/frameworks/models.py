"""A program in; a `table` node for each ORM model, and `depends_on` from the code that reads or writes it, out."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from extractors import expressions as ex
from extractors.expressions import UNKNOWN
from extractors.facts import CLASS_KINDS, VARIABLE_KINDS, Role
from pipeline.frameworks.code import Code, Site
from pipeline.frameworks.findings import Findings
from pipeline.frameworks.strings import Strings
from pipeline.frameworks.tracing import Term, Tracer
from pipeline.resolve.ancestry import outside_name
from pipeline.resolve.program import Symbol
from pipeline.resolve.values import ClassOf, External, Found, Instance, This, Value, alternatives


class Orm(NamedTuple):
    language: str
    packages: str  # how its external names start
    methods: str  # that reach the database, on a model, on a holder of one, or given one
    marks: str = ""  # annotations of a model
    holders: str = ""  # a pattern for the generic types whose first argument is a model


ORMS = (
    Orm(
        "java",
        "javax.persistence jakarta.persistence org.springframework.data org.hibernate",
        "save saveAll saveAndFlush saveAllAndFlush findById findAll findAllById findOne findBy existsById exists count"
        " delete deleteById deleteAll deleteAllById deleteAllInBatch getById getOne getReferenceById insert"
        " persist merge remove find getReference refresh createQuery createNamedQuery",
        "Entity Table",
        r"org\.springframework\.data\..*Repository|(Jpa|(List)?(Crud|PagingAndSorting))Repository",
    ),
    Orm(
        "csharp",
        "Microsoft.EntityFrameworkCore System.Data.Entity",
        "Set Add AddAsync AddRange AddRangeAsync Update UpdateRange Remove RemoveRange Attach Find FindAsync Entry",
        holders=r"(Microsoft\.EntityFrameworkCore\.|System\.Data\.Entity\.)?DbSet",
    ),
    Orm(
        "typescript",
        "typeorm @nestjs/typeorm",
        "find findBy findOne findOneBy findOneOrFail findOneByOrFail findAndCount findAndCountBy findByIds"
        " count countBy exists existsBy save insert update upsert delete remove softDelete softRemove"
        " restore increment decrement clear query createQueryBuilder getRepository from into",
        "Entity ViewEntity",
        r"typeorm\b.*Repository",
    ),
    Orm("python", "django sqlalchemy flask_sqlalchemy sqlmodel", "save asave delete adelete add merge refresh"),
)
PRISMA_METHODS = (
    "findMany findUnique findUniqueOrThrow findFirst findFirstOrThrow create createMany createManyAndReturn update"
    " updateMany updateManyAndReturn upsert delete deleteMany count aggregate groupBy"
)
_PRISMA = re.compile(r"\.?@?prisma/client.*(?:PrismaClient|TransactionClient).*\.([a-z]\w*)\.\w+")
_DJANGO_MODEL = re.compile(r"django\.(db\.models\.(base\.)?Model|contrib\.auth\..*\.Abstract(Base)?User)")
_FLASK_MODEL = re.compile(r"flask_sqlalchemy\..*\.Model")


def find_models(code: Code, findings: Findings) -> None:
    for orm in ORMS:
        if orm.language == code.language and code.mentions(*orm.packages.split()):
            _Models(code, findings, orm).link()
    if code.mentions("@prisma/client", ".prisma/client"):
        _link_prisma(code, findings)
    if code.mentions("org.apache.ibatis.annotations"):
        _link_mybatis(code, findings)


def _link_mybatis(code: Code, findings: Findings) -> None:
    from extractors.infra.mybatis import STATEMENTS, tables_in  # imports sqlglot

    tracer = Tracer(code)
    strings, names = Strings(tracer), [statement.title() for statement in STATEMENTS]
    for method in dict.fromkeys(site.enclosing for site in code.named(names, Role.DECORATOR)):
        for mark in (Term(method.unit, index) for index in method.definition.decorators):
            if any(name.removeprefix("org.apache.ibatis.annotations.") in names for name in tracer.api(mark)):
                lines = strings.items(mark.argument(0, "value"))
                for table in tables_in(" ".join(text for line in lines for text in strings.constants(line)), math.inf):
                    findings.edge(method, findings.shared("table", table), "depends_on", _place(method))


def _link_prisma(code: Code, findings: Findings) -> None:
    """Its client is generated, with a member for each model."""
    tracer = Tracer(code)
    for site in code.named(PRISMA_METHODS.split()):
        for name in tracer.api(Term.at(site)):
            if found := _PRISMA.fullmatch(name):
                table = findings.shared("table", found[1][0].upper() + found[1][1:])
                findings.edge(site.enclosing, table, "depends_on", site)


class _Models:
    def __init__(self, code: Code, findings: Findings, orm: Orm) -> None:
        self.code, self.findings, self.orm = code, findings, orm
        self.evaluator, self.tracer = code.evaluator, Tracer(code)
        self.strings = Strings(self.tracer)
        self.packages = tuple(orm.packages.split())
        is_test = self.evaluator.program.is_test
        self.units = dict.fromkeys(unit for path, unit in code.units.items() if not is_test(path))
        self.classes = [symbol for unit in self.units for symbol in unit.symbols if symbol.kind in CLASS_KINDS]
        self.tables: dict[Symbol, str] = {}

    def link(self) -> None:
        sets = dict(self._sets()) if self.orm.language == "csharp" else {}
        for member, model in sets.items():
            self.tables.setdefault(model, self._given_name(model, "Table") or member.definition.name)
        self.tables |= {cls.whole: name for cls in self.classes if (name := self._table_of(cls))}
        if not self.tables:
            return
        for model, name in self.tables.items():
            self.findings.edge(model, self.findings.shared("table", name), "references", _place(model))
        repositories = {cls: held for cls in self.classes if (held := self._held(Instance(cls.whole)))}
        for repository, model in repositories.items():
            methods = (one for one in repository.unit.symbols if one.parent is repository and one.kind == "method")
            for declared in (repository, *methods) if repository.kind == "interface" else ():
                self._use(_place(declared), model)
        # Python has no holders: a model's class is where every query starts.
        self._link_names({model: model for model in self.tables} if self.orm.language == "python" else sets)
        for site in self.code.named(self.orm.methods.split()):
            if site.unit in self.units and not self.tracer.is_own(Term.at(site)):
                self._link_call(site)

    # Which classes are models

    def _table_of(self, cls: Symbol) -> str | None:
        if self.orm.language == "python":
            return self._python_table(cls) if cls.definition.bases else None
        if not any(self._marks(cls, *self.orm.marks.split())):
            return None
        if self.orm.language == "java":
            return self._given_name(cls, "Table") or self._given_name(cls, "Entity") or cls.definition.name
        return self._given_name(cls, "Entity") or _snake_case(cls.definition.name)

    def _marks(self, cls: Symbol, *names: str) -> Iterator[Term]:
        """A wildcard import leaves an annotation's name bare."""
        for mark in (Term(cls.unit, index) for index in cls.definition.decorators):
            for found in self.tracer.api(mark):
                package, _, name = found.rpartition(".")
                is_library = not package or package.startswith((*self.packages, "System.ComponentModel"))
                if is_library and name.removesuffix("Attribute") in names:
                    yield mark

    def _given_name(self, cls: Symbol, annotation: str) -> str | None:
        for mark in self._marks(cls, annotation):
            given = mark.argument(0, "name", "value")
            for name in self.strings.constants(next(iter(self.tracer.field(given, "name")), given)):
                return name.strip('`"\\') or None
        return None

    def _python_table(self, cls: Symbol) -> str | None:
        if name := self._setting(cls, "__tablename__"):
            return name
        bases = [outside_name(base) for base in self.evaluator.ancestry.bases_outside(cls)]
        if any(map(_DJANGO_MODEL.fullmatch, bases)):
            meta = _member(cls, "Meta")
            if meta and self._setting(meta, "abstract") not in (None, "False"):
                return None
            folder = re.sub(r"(^|/)models(/.*|\.py)$|/?[^/]*$", "", cls.unit.path, count=1)
            app = (meta and self._setting(meta, "app_label")) or folder.rpartition("/")[2]
            return (meta and self._setting(meta, "db_table")) or f"{app}_{cls.definition.name}".lower().lstrip("_")
        if _member(cls, "__abstract__"):
            return None
        if any(map(_FLASK_MODEL.fullmatch, bases)):
            return _snake_case(cls.definition.name)
        is_table = "sqlmodel.SQLModel" in bases and re.search(r"\btable\s*=\s*True", cls.definition.signature)
        return cls.definition.name.lower() if is_table else None

    def _setting(self, cls: Symbol, name: str) -> str | None:
        """Empty where it is set, but to no known text."""
        member = _member(cls, name)
        if member is None:
            return None
        texts = (text for value in member.definition.values for text in self.strings.constants(Term(cls.unit, value)))
        return next(texts, "")

    def _sets(self) -> Iterator[tuple[Symbol, Symbol]]:
        """Entity Framework's models are those that a context has a set of."""
        for member in (symbol for unit in self.units for symbol in unit.symbols if symbol.kind in VARIABLE_KINDS):
            if model := self._first_argument(self.evaluator.value(member.unit, member.definition.type)):
                yield member, model

    # Who uses them

    def _link_names(self, models: dict[Symbol, Symbol]) -> None:
        names = {symbol.definition.name for symbol in models}
        for site in (*self.code.named(names, Role.READ), *self.code.named(names)):
            named = site.expression[1] if type(site.expression) is ex.Call else site.id
            found = self.evaluator.denote(site.unit, named) if site.unit in self.units else None
            if type(found) is Found and found.symbols[0] in models:
                self._use(site, models[found.symbols[0]])

    def _link_call(self, site: Site) -> None:
        call = Term.at(site)
        receiver = call.receiver()
        on = self.evaluator.value(receiver.unit, receiver.id) if receiver else None
        if (
            (model := self._held(on))
            and type(on) is Instance
            and on.cls.kind == "interface"
            and not on.cls.unit.is_stub
        ):
            self.findings.edge(site.enclosing, on.cls, "depends_on", site)  # it inherits the method
            return
        models = [model, *self._models(on)]
        if any(name.startswith((*self.packages, "EntityManager.", "DbContext.")) for name in self.tracer.api(call)):
            makers = [origin for origin in self.tracer.origins(receiver) if type(origin.expression) is ex.Call]
            for one in (call, *makers) if type(call.expression) is ex.Call else ():  # as `getRepository(User).find()`
                given = self.evaluator.values(one.unit, (*one.expression[2], *one.expression[4]))
                models += [found for value in given for found in self._models(value)]
        elif model is None:
            return
        for found in filter(None, models):
            self._use(site, found)

    def _models(self, value: Value) -> Iterator[Symbol]:
        """Of an instance, of a class, or of a library's wrapper of one, as `Pet.class` or a list."""
        if type(value) is Instance and value.cls.unit.is_stub and len(value.arguments) == 1:
            value = value.arguments[0]
        for one in alternatives(value.instance if type(value) is ClassOf else value):
            if isinstance(one, Instance | This) and one.cls in self.tables:
                yield one.cls

    def _held(self, value: Value) -> Symbol | None:
        """The model of a repository, or of a type that inherits from one."""
        if not self.orm.holders:
            return None
        ancestors = self.evaluator.ancestry.ancestors(value.cls) if isinstance(value, Instance | This) else ()
        return next((model for one in (value, *ancestors) if (model := self._first_argument(one)) in self.tables), None)

    def _first_argument(self, value: Value) -> Symbol | None:
        if not isinstance(value, External | Instance) or (type(value) is Instance and not value.cls.unit.is_stub):
            return None
        first = value.arguments[0] if value.arguments else None
        if type(first) is not Instance or first.cls.unit.is_stub:
            return None
        return first.cls if re.fullmatch(self.orm.holders, outside_name(value)) else None

    def _use(self, site: Site, model: Symbol) -> None:
        self.findings.edge(site.enclosing, self.findings.shared("table", self.tables[model]), "depends_on", site)


def _member(cls: Symbol, name: str) -> Symbol | None:
    return next((entry for entry in (cls.names or {}).get(name, ()) if type(entry) is Symbol), None)


def _snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()


def _place(symbol: Symbol) -> Site:
    return Site(symbol.unit, UNKNOWN, symbol, symbol.definition.start_line, 1)
