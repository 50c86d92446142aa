"""Parts a program's text into names, comments and messages, and gives each to the definition that it stands in."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from operator import attrgetter

from tree_sitter import Node, Query, QueryCursor

from extractors.bodies.messages import is_message
from extractors.bodies.prose import MAX_PASSAGE, comment_words, plain_words
from extractors.facts import FILE, FUNCTION_KINDS, Body, Definition, Facts, Flag
from extractors.masking import Style
from extractors.masking.mentions import find_mentions
from extractors.source import grammar

_COMMENTS = frozenset({"comment", "line_comment", "block_comment", "multiline_comment", "html_comment"})
_STRINGS = frozenset(
    {"string", "template_string", "string_literal", "raw_string_literal", "verbatim_string_literal", "jsx_text"}
    | {"interpolated_string_expression", "interpreted_string_literal", "encapsed_string"}
    | {"line_string_literal", "multi_line_string_literal"}
)
_OTHER_VALUES = frozenset(
    {"simple_symbol", "delimited_symbol", "symbol_array", "string_array", "subshell", "regex", "uninterpreted"}
    | {"heredoc_body", "template_literal_type", "preproc_arg", "hash_bang_line", "shebang", "shebang_directive"}
    | {"character", "char_literal", "character_literal", "rune_literal", "html_character_reference"}
    | {"nowdoc_body", "shell_command_expression", "text"}
    | {"regex_literal", "shebang_line", "diagnostic"}
)
_NAME = re.compile(r"(?<![\w$])[^\W\d]\w++")  # not a projection's `$$render`
_JOINS_STRINGS = re.compile(rb"[\s+\\]*+")
_JOINS_COMMENTS = re.compile(rb"[ \t\r]*+\n?[ \t]*+")
_QUOTES = re.compile(r"""\A[\w@$]{0,3}#*+["'`]++|["'`]++#*+\Z""")
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_COMMENT_MARKS = re.compile(r"^[ \t]*+[/*#!]++|\*/\Z|</?\w++[^<>\n]*+>", re.MULTILINE)
_MAY_BE_PROSE = re.compile(rb"[A-Za-z][,.:]?\s++\S|[\x80-\xff]")
_MAX_LINE = 500


@cache
def _text_query(grammar_name: str) -> Query:
    language = grammar(grammar_name)
    kinds = sorted(kind for kind in _COMMENTS | _STRINGS | _OTHER_VALUES if language.id_for_node_kind(kind, True))
    return Query(language, f"[{' '.join(f'({kind})' for kind in kinds)}] @text")


def note_bodies(root: Node, grammar_name: str, source: bytes, facts: Facts) -> None:
    """Fill in `facts.bodies`. After a syntax error a string may be read as names, so such a file gives none."""
    texts = _outermost(QueryCursor(_text_query(grammar_name)).captures(root).get("text", []))
    owners = _owners(facts.definitions, source.count(b"\n") + 1)
    names = {} if root.has_error else _names(source, texts, owners)
    documented = {line.strip() for definition in facts.definitions for line in definition.doc.splitlines()}
    in_function = bytearray(len(owners))  # a lambda counts too, though it is no node
    for one in facts.definitions:
        if one.kind in FUNCTION_KINDS:
            in_function[one.start_line - 1 : one.end_line] = b"\1" * (one.end_line - one.start_line + 1)
    comments, messages = defaultdict(list), defaultdict(list)
    for run in _runs(texts, source):
        owner = owners[row := run[0].start_point[0]]
        if run[0].type in _COMMENTS:
            comments[owner].append(_comment(run, source, documented))
        elif _MAY_BE_PROSE.search(source, run[0].start_byte, run[-1].end_byte):
            messages[owner].append(
                _message(run, source, facts.definitions[owner].doc, in_function=bool(in_function[row]))
            )
    facts.bodies = [
        Body.of(owner, names.get(owner, ()), comments[owner], messages[owner])
        for owner in sorted({*names, *comments, *messages})
    ]


def _outermost(nodes: list[Node]) -> list[Node]:
    kept, end = [], 0
    for node in sorted(nodes, key=attrgetter("start_byte")):
        if node.start_byte >= end:
            kept.append(node)
            end = node.end_byte
    return kept


def _owners(definitions: list[Definition], lines: int) -> list[int]:
    """The innermost definition at each line. Of several that share their lines, the first holds the others."""
    owners = [FILE] * lines
    spans = [
        (one.start_line - one.end_line, -index, one.start_line - 1, min(one.end_line, lines))
        for index, one in enumerate(definitions)
        if index != FILE and not one.flags & (Flag.HIDDEN | Flag.GENERATED | Flag.IMPLICIT)
    ]
    for _, index, start, end in sorted(spans):
        owners[start:end] = [-index] * (end - start)
    return owners


def _names(source: bytes, texts: list[Node], owners: list[int]) -> dict[int, list[str]]:
    pieces, at = [], 0
    for node in texts:
        start, end = node.byte_range
        pieces += [source[at:start], b" " + b"\n" * source.count(b"\n", start, end)]
        at = end
    lines = b"".join([*pieces, source[at:]]).decode(errors="replace").split("\n")
    names: dict[int, list[str]] = defaultdict(list)
    at = 0
    for owner, run in groupby(owners):
        end = at + len(list(run))
        names[owner] += _NAME.findall("\n".join(lines[at:end]))
        at = end
    return names


def _runs(texts: list[Node], source: bytes) -> Iterator[list[Node]]:
    """The comments and strings. Comments on adjacent lines are one run, and so are strings that are concatenated."""
    run: list[Node] = []
    for node in texts:
        if (kind := node.type) in _OTHER_VALUES:
            continue
        joint = _JOINS_COMMENTS if kind in _COMMENTS else _JOINS_STRINGS
        if run and not (kind == run[-1].type and joint.fullmatch(source, run[-1].end_byte, node.start_byte)):
            yield run
            run = []
        run.append(node)
    if run:
        yield run


def _text(node: Node, source: bytes) -> str:
    return source[node.start_byte : min(node.end_byte, node.start_byte + MAX_PASSAGE)].decode(errors="replace")


def _comment(run: list[Node], source: bytes, documented: set[str]) -> str:
    """The words of a comment, unless it is a doc comment or follows a secret's name on its line."""
    start = run[0].start_byte
    lead = source[max(start - run[0].start_point[1], start - _MAX_LINE) : start].decode(errors="replace")
    if lead.strip() and find_mentions(lead, lead.encode("ascii", "replace").lower().decode(), Style.CODE):
        return ""
    written = "\n".join(_text(node, source).rstrip() for node in run)
    lines = (line.removesuffix("*/").strip().lstrip("/*#!").strip() for line in written.splitlines())
    return "" if documented.issuperset(filter(None, lines)) else comment_words(_COMMENT_MARKS.sub(" ", written))


def _message(run: list[Node], source: bytes, doc: str, *, in_function: bool) -> str:
    written = "".join(_QUOTES.sub("", _text(node, source)) for node in run)
    if doc and written.lstrip().startswith(doc.partition("\n")[0]):
        return ""  # a docstring
    words = plain_words(_ESCAPE.sub(lambda found: " " if found[1] in "nrt" else found[1], written), at_least=2)
    return words if words and is_message(run[0], words, source, in_function=in_function) else ""
