"""Finds secrets by their position: in a block below a secret's name, or in a Kubernetes Secret."""

import re
from collections.abc import Iterator
from itertools import pairwise

from extractors.masking import names
from extractors.masking.entries import Block, Entry, between_brackets, indented
from extractors.masking.mentions import Mention, key_column, line_before
from extractors.masking.names import Secrecy
from extractors.masking.records import value_field
from extractors.masking.settings import ASSIGNMENT, TYPED_ASSIGNMENT
from extractors.masking.values import Span, Style, is_reference, is_secret

# Below a secret's name

_MAX_NESTING = 4  # a block this deep is masked whole, which limits how often text is read again
_OPENS_BRACKET = re.compile(r"(?:\n[ \t]*|(?:new ?)?(?:\[\]\w+|\w*\[\] ?))?(?=\[|\{(?!\{))")  # also `[]string{`
_OPENS_LINES = re.compile(r"(?P<text>[|>][-+\d]*)?[ \t]*(?:#.*)?$", re.MULTILINE)
_OPENS_SECTION = re.compile(r"\]\]?(?>\s|[#;].*)++[\"']?[\w.-]++[\"']?[ \t]*[=:]")  # not a C# attribute
_OPENS_VARIABLE = re.compile(r"\"[ \t]*(?=\{)")
_ONE_WORD = re.compile(r"\S+(?: +#.*)?")


def spans(mentions: list[Mention]) -> Iterator[Span]:
    ends: list[int] = []  # of the blocks around a mention
    for mention in mentions:
        ends = [end for end in ends if end > mention.start]
        if len(ends) <= _MAX_NESTING and (block := _block_of(mention)):
            is_deepest = len(ends) == _MAX_NESTING
            yield from (entry.span for entry in (block.entries if is_deepest else _secrets_in(block, mention)))
            ends.append(block.end)


def _block_of(mention: Mention) -> Block | None:
    text = mention.text
    if mention.secrecy is not Secrecy.CERTAIN or mention.before.lstrip(" \t\"'").startswith("/"):  # a URL's path
        return None
    if mention.before.lstrip() in ("[", "[[") and mention.followed_by(_OPENS_SECTION):
        return _without_sentences(indented(text, mention.end, -1), mention)
    if mention.before.endswith('variable "') and (variable := mention.followed_by(_OPENS_VARIABLE)):
        block = between_brackets(text, variable.end())
        return block._replace(entries=[entry for entry in block.entries if entry.keys[:1] == ("default",)])
    if field := value_field(mention):
        mention = field
    if not (assignment := mention.followed_by(TYPED_ASSIGNMENT) or mention.followed_by(ASSIGNMENT)):
        return None
    is_yaml = assignment["operator"].strip() == ":"
    if opening := _OPENS_BRACKET.match(text, assignment.end()):
        block = between_brackets(text, opening.end())
        has_bare_values = is_yaml and mention.style is not Style.CODE
        return block._replace(entries=[entry for entry in block.entries if entry.is_literal or has_bare_values])
    lines = _OPENS_LINES.match(text, assignment.end()) if is_yaml else None
    if not lines or (not lines["text"] and mention.before.strip(" \t-\"'")):
        return None
    column = key_column(mention.before)
    return _without_sentences(indented(text, lines.end(), column, is_text=bool(lines["text"])), mention)


def _without_sentences(block: Block, mention: Mention) -> Block:
    """Drop the entries that are sentences. Outside configuration, the lines below `credentials:` may be prose."""
    if mention.style is Style.CONFIG:
        return block
    kept = [entry for entry in block.entries if entry.is_literal or _ONE_WORD.fullmatch(mention.text, *entry.span)]
    return block._replace(entries=kept)


def _secrets_in(block: Block, mention: Mention) -> Iterator[Entry]:
    """The entries to mask. A block with settings, like a service `auth` with an `image`, is not secret as a whole."""
    has_settings = any(names.is_setting(key) for entry in block.entries for key in entry.keys)
    is_all_secret = names.holds_only_secrets(mention.name) or (names.ends_in_secret(mention.name) and not has_settings)
    entries = block.entries
    if names.is_login(mention.name) and len(entries) == 2 and not (entries[0].keys or entries[1].keys):
        entries = entries[1:]  # keep the user name
    for entry in entries:
        if not entry.keys or names.is_value_field(entry.keys[0]):
            secrecy = Secrecy.CERTAIN
        elif names.is_description(entry.keys[-1]):
            secrecy = Secrecy.POSSIBLE if is_all_secret else Secrecy.NONE
        else:
            secrecy = Secrecy.CERTAIN if is_all_secret else Secrecy.POSSIBLE
        if is_secret(mention.text[slice(*entry.span)], secrecy, is_quoted=entry.is_literal):
            yield entry


# Kubernetes Secrets

_DOCUMENT_BREAK = re.compile(r"^[ \t]*(?:---|```|~~~)", re.MULTILINE)
_IS_SECRET = re.compile(
    r"kind\\?[\"']?[ \t]*:[ \t]*\\?[\"']?(?i:secret)\b|secretGenerator:|resource \"kubernetes_secret"
)
_DATA = re.compile(r"(?<![\w-])(?:data|stringData|literals)\\?[\"']?[ \t]*[:=][ \t]*(?:&\w+ *)?")


def kubernetes_data(text: str) -> Iterator[Span]:
    if not _IS_SECRET.search(text):
        return
    breaks, at = [found.start() for found in _DOCUMENT_BREAK.finditer(text)], 0
    for start, end in pairwise([0, *breaks, len(text)]):
        at = max(at, start if _IS_SECRET.search(text, start, end) else end)
        while data := _DATA.search(text, at, end):
            if text.startswith(("{", "["), data.end()):
                block = between_brackets(text, data.end())
            else:
                block = indented(text, data.end(), key_column(line_before(text, data.start())))
            at = block.end
            yield from (entry.span for entry in block.entries if not is_reference(text[slice(*entry.span)]))


# Files of values

_HCL_VALUE = re.compile(
    r"#.*|//.*|/\*(?s:.*?)(?:\*/|\Z)|\"[^\"\n]*+\"[ \t]*[:=]"
    r"|\"((?>\\.|[^\"\\\n])*+)\"?|<<-?(?P<end>\w+)\n((?s:.*?))(?:^[ \t]*(?P=end)$|\Z)|(?<![\w.-])(\d{4,})\b",
    re.MULTILINE,
)


def every_value(text: str) -> Iterator[Span]:
    """Every string and long number in a file of Terraform variables, in HCL or JSON."""
    return (found.span(group) for found in _HCL_VALUE.finditer(text) for group in (1, 3, 4) if found[group])
