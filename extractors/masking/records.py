"""Finds the `value` of a record that a secret's name labels, as in `{name: DB_PASSWORD, value: x}`."""

import re

from extractors.masking.mentions import LOOK_AROUND, Mention, indent_of, key_column, line_before, unclosed
from extractors.masking.values import Span

_LABEL = re.compile(r"(?i:name|key)[\"']?[ \t]*[:=][ \t]*[\"']?[\w:/]{0,60}\Z")
_VALUE_FIELD = re.compile(r"(?<![\w-])[\"']?((?:Parameter|Option)?(?i:value))[\"']?[ \t]*[:=]")
_VALUE_FOLLOWS = re.compile(r"[\"']?[ \t]*+,?[ \t]*+")
_END_OF_RECORD = re.compile(r"(?>\"[^\"\n]*+\"|'[^'\n]*+'|[^{}<>\n])*+")


def is_label(mention: Mention) -> bool:
    """Whether the name is the value of a field such as `name` or `ParameterKey`."""
    return bool(_LABEL.search(mention.before[-80:]))


def value_field(mention: Mention) -> Mention | None:
    """If the name labels a record, return the record's `value` key as if it were a mention of that name."""
    if not is_label(mention):
        return None
    text, gap = mention.text, mention.followed_by(_VALUE_FOLLOWS)
    field = (gap and _VALUE_FIELD.match(text, gap.end())) or _VALUE_FIELD.search(text, *_extent_of_record(mention))
    if not field:
        return None
    return mention._replace(start=field.start(1), end=field.end(1), before=line_before(text, field.start(1)))


def _extent_of_record(mention: Mention) -> Span:
    """The span of the record: the braces or tag around the name, or else the lines with its indentation."""
    text, line_start = mention.text, mention.start - len(mention.before)
    opened = max(unclosed(mention.before, "{", "}"), unclosed(mention.before, "<", ">"))
    if opened < 0:
        column = key_column(mention.before)
        return _first_line(text, line_start, mention.before, column), _last_line_end(text, mention.end, column)
    after_name = mention.end + text.startswith(('"', "'"), mention.end)
    rest = _END_OF_RECORD.match(text, after_name, after_name + LOOK_AROUND)
    return line_start + opened, rest.end() if rest else after_name


def _first_line(text: str, start: int, line: str, column: int) -> int:
    for above in reversed(text[max(start - LOOK_AROUND, 0) : start].split("\n")[:-1]):
        starts_item = indent_of(line) < column  # it has the dash
        if starts_item or key_column(above) < column or not above.strip():
            break
        start, line = start - len(above) - 1, above
    return start


def _last_line_end(text: str, end: int, column: int) -> int:
    rest, *below = text[end : end + LOOK_AROUND].split("\n")
    end += len(rest)
    for line in below:
        if not line.lstrip().startswith("#") and (indent_of(line) < column or not line.strip()):
            break
        end += len(line) + 1
    return end
