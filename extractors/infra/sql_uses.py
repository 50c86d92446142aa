"""Finds the tables that a SQL statement reads or writes, and the routines that it calls."""

from collections.abc import Iterator

from extractors.infra.sql_statements import Word, key_at

Name = tuple[str, ...]
Use = tuple[bool, Name, int]  # whether it is a call, of what, and on which line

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
    for is_call, name, line in _mentions(words, in_tables=False):
        if len(name) > 1 or name[0].lower() not in own:
            yield is_call, name, line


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
        elif word.key in ("FROM", "JOIN"):
            name, after = name_at(words, at + 1)
            alias, _ = name_at(words, after + (key_at(words, after) == "AS"))
            if name and alias and alias[0].lower() != name[-1].lower() and alias[0].upper() not in _AFTER_TABLES:
                yield alias[0].lower()


def _mentions(words: list[Word], *, in_tables: bool) -> Iterator[Use]:
    verb, done, is_table_next = "", 0, in_tables
    for at, word in enumerate(words):
        key, before = word.key, key_at(words, at - 1)
        if at < done:
            continue
        if key == "(":
            yield from _mentions(word.inner, in_tables=is_table_next)
        elif is_table_next and word.name and key not in _NO_TABLE and key != "WITH":
            name, done = name_at(words, at)
            if name:
                yield key_at(words, done) == "(" and verb not in ("INSERT", "MERGE"), name, word.line
        elif word.name and key not in _NO_CALL and before not in (".", "@", "#", "REFERENCES"):
            name, after = name_at(words, at)
            if name and (key_at(words, after) == "(" or before in ("CALL", "EXEC", "EXECUTE")):
                yield True, name, word.line
        if key in _VERBS:
            verb = key
        writes = _writes(words, at)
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
        return before in ("INSERT", "MERGE", "IGNORE", "REPLACE")
    return (key == "TRUNCATE" and following not in ("TABLE", "(")) or (key, before) == ("TABLE", "TRUNCATE")
