"""Reads a SQL script's tables, columns, views and routines, and links them by foreign keys and by what they use."""

from collections import defaultdict
from collections.abc import Iterator

from extractors.facts import FILE, Facts, Key, Link
from extractors.infra.outline import Outline
from extractors.infra.sql_statements import ROUTINES, Script, Word, key_at, subject
from extractors.infra.sql_uses import DEFAULT_SCHEMAS, SYSTEM_PREFIXES, Name, items, name_at, table_name, uses
from extractors.registry import Extractor
from extractors.source import Source

_CONSTRAINTS = frozenset({"CONSTRAINT", "PRIMARY", "FOREIGN", "UNIQUE", "CHECK", "LIKE", "FULLTEXT", "SPATIAL"})
_CONSTRAINTS_OR_COLUMNS = frozenset({"KEY", "INDEX", "EXCLUDE", "PERIOD", "PARTITION", "DEFAULT"})


def extract(extractor: Extractor, source: Source, facts: Facts) -> None:
    script, outline = Script(source.text, source.deadline), Outline(source, facts)
    reader = _Reader(outline, script)
    reader.read(script.words)
    reader.tell_overloads_apart()
    if script.error:
        outline.partial(script.error)


class _Reader:
    def __init__(self, outline: Outline, script: Script) -> None:
        self.outline, self.script = outline, script
        self.schema = ""  # as `USE` or `SET search_path` has chosen it
        self.overloads: dict[str, dict[int, str]] = defaultdict(dict)

    def read(self, words: list[Word]) -> None:
        for statement in filter(None, self.script.statements(words)):
            verb = statement[0].key
            kind, at = subject(statement, 0) if verb in ("CREATE", "ALTER") else ("", 0)
            name, at = name_at(statement, at)
            if verb == "DO":
                for quoted in (word for word in statement if word.string):
                    self.read(self.script.body(quoted))
            elif verb == "USE" or (verb == "SET" and key_at(statement, 1) == "SEARCH_PATH"):
                chosen = statement[1:2] if verb == "USE" else statement[3:4]
                self.schema = "".join(word.name or word.string for word in chosen).lower()
            elif not (kind and name):
                if verb not in ("CREATE", "ALTER", "GRANT", "REVOKE", "DENY", "DROP", "COMMENT", "COPY", "SHOW"):
                    self._uses(FILE, statement, "")
            elif verb == "CREATE" or (kind != "table" and any(word.key == "AS" for word in statement)):
                self._create(kind, name, statement, at)
            elif kind == "table":
                self._alter(name, statement[at:])

    def tell_overloads_apart(self) -> None:
        for parameters in self.overloads.values():
            if len(set(parameters.values())) > 1:
                for index, listed in parameters.items():
                    self.outline.facts.definitions[index].symbol += f"({listed})"

    def _create(self, kind: str, name: Name, statement: list[Word], at: int) -> None:
        rest, is_routine = statement[at:], kind in ROUTINES.values()
        listed = items(rest[0].inner) if key_at(rest, 0) == "(" else []
        spaces = ["sql.routine", f"sql.routine.{self.script.hint}"] if is_routine else ["sql"]
        keys = [key for space in spaces for key in self._offered_keys(space, name) if kind != "trigger"]
        first, last = statement[0], statement[-1]
        owner = self.outline.define(
            kind, ".".join(name), first.line, last.end_line, name=name[-1], doc=first.comment, keys=keys
        )
        if is_routine:
            self.overloads[".".join(name)][owner] = ",".join(map(_declaration, listed))
            for position, word in enumerate(statement):
                if word.string and key_at(statement, position - 1) == "AS":
                    rest += self.script.body(word)
        if kind == "trigger" and (on := next((at + 1 for at, word in enumerate(rest) if word.key == "ON"), 0)):
            table = name_at(rest, on)[0]
            self.overloads[".".join(name)][owner] = ".".join(table)
            self._refer(owner, "depends_on", table, rest[on - 1].line)
        if kind == "table":
            for item in listed:
                self._element(name, owner, item)
            self._parents(owner, rest)
        self._uses(owner, rest, self._schema_of(name))

    def _parents(self, owner: int, words: list[Word]) -> None:
        for at, word in enumerate(words):
            if word.key == "OF" and key_at(words, at - 1) == "PARTITION":
                self._refer(owner, "extends", name_at(words, at + 1)[0], word.line)
            elif word.key == "(" and key_at(words, at - 1) == "INHERITS":
                for item in items(word.inner):
                    self._refer(owner, "extends", name_at(item, 0)[0], word.line)

    def _alter(self, table: Name, words: list[Word]) -> None:
        adding = False
        for action in items(words):
            keys = [word.key for word in action]
            if "ADD" in keys[:3]:
                action, adding = action[keys.index("ADD") + 1 :], True
            elif keys[0] == "RENAME" and key_at(action, 1) in ("TO", "AS") and (new := name_at(action, 2)[0]):
                renamed, line = (*table[:-1], new[-1]), action[0].line
                offered = self._offered_keys("sql", renamed)
                owner = self.outline.define("table", ".".join(renamed), line, line, name=new[-1], keys=offered)
                self._refer(owner, "depends_on", table, line)
                continue
            elif not (adding and self.script.dialect == "tsql"):  # in T-SQL, one ADD takes a list
                continue
            action = action[key_at(action, 0) == "COLUMN" :]
            action = action[3:] if key_at(action, 0) == "IF" else action
            for item in items(action[0].inner) if key_at(action, 0) == "(" else filter(None, [action]):
                self._element(table, FILE, item)

    def _element(self, table: Name, owner: int, item: list[Word]) -> None:
        """Read a column or constraint. `owner` is the file if this file only alters the table."""
        origin = self._lookup_keys("sql", table) if owner == FILE else ()
        columns: list[str] = []
        if _is_column(item):
            name, line = item[0].name, item[0].line
            column = self.outline.define(
                "column",
                ".".join((*table, name)),
                line,
                item[-1].end_line,
                name=name,
                parent=owner,
                signature=_declaration(item[:2]),
                keys=self._offered_keys("sql", table, name),
            )
            if origin:
                self.outline.link(Link(column, "contains", line, ".".join(table), origin, backwards=True))
            columns = [name]
        for at, word in enumerate(item):
            if word.key == "REFERENCES":
                target, after = name_at(item, at + 1)
                schema, written = self._schema_of(table), ".".join(target)
                if not target:
                    continue
                keys = self._lookup_keys("sql", target, schema)
                self.outline.link(Link(owner, "references", word.line, written, keys, origin=origin))
                for own, other in zip(columns or _names(item, at - 1), _names(item, after), strict=False):
                    keys, start = (
                        self._lookup_keys("sql", target, schema, other),
                        self._lookup_keys("sql", table, "", own),
                    )
                    link = Link(owner, "references", word.line, f"{written}.{other}", keys, optional=True, origin=start)
                    self.outline.link(link)

    def _uses(self, owner: int, words: list[Word], schema: str) -> None:
        # A function that is built into one dialect is often user-defined in another, so the dialect is in the key.
        spaces = [f"sql.routine.{self.script.hint}", "sql.routine."] if self.script.hint else ["sql.routine"]
        for use, name, line in uses(words):
            if use == "call":
                keys = tuple(key for space in spaces for key in self._lookup_keys(space, name, schema))
                self.outline.link(Link(owner, "calls", line, ".".join(name), keys, optional=True))
            elif not (table := table_name(name)).lower().startswith(SYSTEM_PREFIXES):
                # A file of queries often stands apart from the schema, so its tables need no definition.
                keys, outside = self._lookup_keys("sql", name, schema), ("table", table) if owner == FILE else None
                self.outline.link(Link(owner, "depends_on", line, table, keys, otherwise=outside, access=use))

    def _refer(self, owner: int, edge: str, name: Name, line: int) -> None:
        if written := ".".join(name):
            optional = written.lower().startswith(SYSTEM_PREFIXES)
            self.outline.link(Link(owner, edge, line, written, self._lookup_keys("sql", name), optional=optional))

    def _schema_of(self, name: Name) -> str:
        schema = name[-2].lower() if len(name) > 1 else self.schema
        return "" if schema in DEFAULT_SCHEMAS else schema

    def _offered_keys(self, space: str, name: Name, column: str = "") -> list[Key]:
        schemas = [self._schema_of(name), "*", *([""] if len(name) == 1 else [])]
        return list(_keys(space, schemas, name, column))

    def _lookup_keys(self, space: str, name: Name, schema: str = "", column: str = "") -> tuple[Key, ...]:
        """The keys to look a name up by. The search path is not known, so try `schema`, the default, and then any."""
        schemas = [self._schema_of(name)] if len(name) > 1 else [schema or self._schema_of(name), "", "*"]
        return tuple(_keys(space, schemas, name, column))


def _keys(space: str, schemas: list[str], name: Name, column: str) -> Iterator[Key]:
    return (Key(space, f"{schema}.{name[-1]}.{column}".lower()) for schema in dict.fromkeys(schemas))


def _is_column(item: list[Word]) -> bool:
    """Whether an item of a table is a column: `key text` is one, and `KEY by_name (name)` is not."""
    if not item[0].name or item[0].key in _CONSTRAINTS:
        return False
    if item[0].key in _CONSTRAINTS_OR_COLUMNS:
        has_columns = any(word.inner and word.inner[0].name and word.inner[0].key != "MAX" for word in item[1:3])
        return not has_columns and not any(word.key in ("FOR", "USING") for word in item)
    return True


def _names(words: list[Word], at: int) -> list[str]:
    return [item[0].name for item in items(words[at].inner)] if key_at(words, at) == "(" else []


def _declaration(words: list[Word]) -> str:
    """A parameter's or column's name and type, without its default."""
    end = next((at for at, word in enumerate(words) if word.key in ("DEFAULT", "=")), len(words))
    return " ".join(word.name for word in words[:end] if word.name)
