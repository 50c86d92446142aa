"""Finds the tables that a SQL statement reads or writes, and the routines that it calls."""

import re
from collections.abc import Iterator

from extractors.infra.sql_shapes import HOLE
from extractors.infra.sql_statements import Script, Word, key_at

Name = tuple[str, ...]
Use = tuple[str, Name, int]  # `read`, `write` or `call`; of what; and on which line

DEFAULT_SCHEMAS = ("public", "dbo", "main")
SYSTEM_PREFIXES = ("pg_", "sqlite_", "information_schema.", "sys.", "mysql.", "performance_schema.")
# What a driver or a format function fills in, such as `#{id}`, `${table}`, `{{id::uuid}}` or `%s`.
_PLACEHOLDER = re.compile(r"[#$]?\{\{?[^{}\n]{0,200}\}\}?|%(?:\(\w+\)|\[\d\]|\d\$)?[sdvqIL]\b|\$\d+")
_APPENDED = re.compile(rf"(?<=[a-zA-Z]){HOLE}")  # a clause in `users{where}`, unlike the end of a name in `log_{year}`

_VERBS = frozenset({"SELECT", "DELETE", "UPDATE", "INSERT", "MERGE", "PERFORM", "FETCH", "REVOKE", "COPY", ";"})
_QUERIES = frozenset({"SELECT", "DELETE", "UPDATE", "PERFORM"})
_AFTER_TABLES = frozenset(
    {"WHERE", "GROUP", "ORDER", "HAVING", "LIMIT", "WINDOW", "UNION", "EXCEPT", "INTERSECT", "SET", "RETURNING", "INTO"}
    | {"FOR", "LOOP", "END", "BEGIN", "DECLARE", "EXEC", "EXECUTE", "VALUES", "CONFLICT", "DUPLICATE", "WHEN"}
    | _VERBS
)
_NO_TABLE = _AFTER_TABLES | {"ON", "OF", "OR", "AS", "LATERAL", "DUAL", "INSERTED", "DELETED", "FROM", "STATISTICS"}
_NOT_AN_UPDATE = frozenset({"ON", "FOR", "KEY", "DO", "OR", "BEFORE", "AFTER", "OF", ","})
_NO_CALL = frozenset({"AS", "IN", "VALUES", "EXISTS", "AND", "OR", "NOT", "ON", "KEY", "OVER", "USING", "CHECK"})


def name_at(words: list[Word], at: int) -> tuple[Name, int]:
    """The dotted name at a position, which is empty if there is none, and the position after it."""
    while key_at(words, at) in ("IF", "NOT", "EXISTS", "ONLY"):
        at += 1
    parts: list[str] = []
    while at < len(words) and words[at].name:
        parts.append(words[at].name)
        at += 1
        if key_at(words, at) != ".":
            break
        while key_at(words, at) == ".":
            at += 1
    return tuple(parts), at


def items(words: list[Word]) -> list[list[Word]]:
    """Split words at commas."""
    found: list[list[Word]] = [[]]
    for word in words:
        if word.key == ",":
            found.append([])
        else:
            found[-1].append(word)
    return [item for item in found if item]


def uses(words: list[Word]) -> Iterator[Use]:
    """The tables and routines that a statement uses, without names that it defines itself, as with WITH."""
    own = set(_own_names(words))
    aliases = {
        alias: name for alias, name in _aliases(words) if name[0].lower() not in own and alias != name[-1].lower()
    }
    for use, name, line in _mentions(words, in_tables=False):
        if len(name) > 1 or name[0].lower() not in own or (use == "write" and key_at(words, 0) == "WITH"):
            is_alias = len(name) == 1 and name[0].lower() in aliases
            if not is_alias or use == "write":  # as in `UPDATE u SET ... FROM users u`
                yield use, aliases[name[0].lower()] if is_alias else name, line


def table_name(name: Name) -> str:
    """A table's name, with its schema unless that is the default one."""
    return ".".join(name[-1:] if len(name) > 1 and name[-2].lower() in (*DEFAULT_SCHEMAS, HOLE) else name)


def accesses_in(queries: list[str], deadline: float) -> list[list[tuple[str, str, int]]]:
    """For each query, the name, access and line of each table that it uses.

    A name that is only known at run time is empty.
    JPQL's `FROM Owner o JOIN o.pets` gives `Owner` and `Owner:pets`.
    """
    scripts = [Script(_APPENDED.sub(f" {HOLE}", _PLACEHOLDER.sub(HOLE, query)), deadline) for query in queries]
    return [list(dict.fromkeys(_accesses(script))) for script in scripts]


def _accesses(script: Script) -> Iterator[tuple[str, str, int]]:
    for words in script.statements(script.words):
        aliases: dict[str, str] = {}
        for alias, name in _aliases(words):
            aliases[alias] = _path(name, aliases)
        for use, name, line in uses(words):
            table = _path(name, aliases)
            if use != "call" and not table.lower().startswith(SYSTEM_PREFIXES):
                yield "" if HOLE in table else table, use, line


def _path(name: Name, aliases: dict[str, str]) -> str:
    start = aliases.get(name[0].lower()) if len(name) > 1 else None
    return ":".join((start, *name[1:])) if start else table_name(name)


def _aliases(words: list[Word]) -> Iterator[tuple[str, Name]]:
    for at, word in enumerate(words):
        if word.key == "(":
            yield from _aliases(word.inner)
        elif word.key in ("FROM", "JOIN"):
            name, after = name_at(words, at + 1 + _is_fetch(words, at + 1))
            alias, _ = name_at(words, after + (key_at(words, after) == "AS"))
            if name and alias and alias[0].upper() not in _AFTER_TABLES:
                yield alias[0].lower(), name


def _is_fetch(words: list[Word], at: int) -> bool:
    """Whether the word is the second of JPQL's `JOIN FETCH`."""
    return (key_at(words, at - 1), key_at(words, at)) == ("JOIN", "FETCH")


def _own_names(words: list[Word]) -> Iterator[str]:
    for at, word in enumerate(words):
        if word.key == "(":
            yield from _own_names(word.inner)
            start = at - 1
            while key_at(words, start) in ("MATERIALIZED", "NOT"):
                start -= 1
            if start > 0 and key_at(words, start) == "AS":
                yield words[start - 1 - (key_at(words, start - 1) == "(")].name.lower()
        elif word.key == "TABLE" and key_at(words, at - 1) in ("TEMP", "TEMPORARY", "AS"):
            yield from (part.lower() for part in name_at(words, at + 1)[0])


def _mentions(words: list[Word], *, in_tables: bool, verb: str = "SELECT") -> Iterator[Use]:
    """Without a verb, the words are taken for the end of a SELECT."""
    done, is_table_next, writes = 0, in_tables, False
    for at, word in enumerate(words):
        key, before = word.key, key_at(words, at - 1)
        if at < done or _is_fetch(words, at):
            continue
        if key == "(":
            yield from _mentions(word.inner, in_tables=is_table_next, verb="")
        elif is_table_next and word.name and key not in _NO_TABLE and key != "WITH":
            name, done = name_at(words, at)
            if name:
                is_call = key_at(words, done) == "(" and not writes
                yield "call" if is_call else "write" if writes else "read", name, word.line
        elif word.name and key not in _NO_CALL and before not in (".", "@", "#", "REFERENCES"):
            name, after = name_at(words, at)
            if name and (key_at(words, after) == "(" or before in ("CALL", "EXEC", "EXECUTE")):
                yield "call", name, word.line
        if key in _VERBS or (key == "TRUNCATE" and key_at(words, at + 1) != "("):
            verb = key
        is_deleted = key == "FROM" and "DELETE" in (before, key_at(words, at - 2))
        writes = is_deleted or _writes(words, at) or (verb == "TRUNCATE" and key == ",")
        reads = key == "JOIN" or (key == "FROM" and verb in _QUERIES and not _is_comparison(words, at))
        reads = reads or (key == "USING" and verb in ("DELETE", "MERGE") and key_at(words, at + 1) != "(")
        in_tables = reads or (in_tables and key not in _AFTER_TABLES and (key, at) != ("WITH", 0))
        is_table_next = reads or writes or (in_tables and key == ",")


def _is_comparison(words: list[Word], at: int) -> bool:
    return key_at(words, at - 1) == "DISTINCT" and key_at(words, at - 2) in ("IS", "NOT")


def _writes(words: list[Word], at: int) -> bool:
    """Whether the word is followed by the table that is written."""
    key, before, following = words[at].key, key_at(words, at - 1), key_at(words, at + 1)
    if key == "UPDATE":
        return before not in _NOT_AN_UPDATE and following != "("
    if key == "INTO":
        return before in ("INSERT", "MERGE", "IGNORE", "REPLACE", "ABORT", "FAIL", "ROLLBACK")
    return (key == "TRUNCATE" and following not in ("TABLE", "(")) or (key, before) == ("TABLE", "TRUNCATE")
