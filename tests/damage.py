"""Sample repositories, and seeded ways to damage a file as slips, merges and interrupted saves do."""

import re
from pathlib import Path

from tests.workspace import files_in

_TOKEN = re.compile(r"\w+|\s+|.", re.DOTALL)
_VALUE = re.compile(r"""(?<=: )[^\n,{\[]+|"[^"\n]*"|'[^'\n]*'""")
_SIGNS = [
    *"(){}[]<>\"'`\\$#@%&*!?:;,.=|-/ \t\n",
    "\f",
    "\x85",
    "\xa0",
    "\u2028",
    "\ufeff",
    "é",
    "😀",
    "²",
    "İ",
    "9" * 30,
]
_VALUES = [
    *('""', "[]", "{}", "null", "0", "-1", "[[]]", '[{"a": []}]', '{"a": {"b": 1}}', '"."', '"/"', '"../../.."'),
    *('"*"', '"["', '"("', '"{"', '"${"', '"%"', '":"', '" "', '"²"', r'"\\"', r'"\n"', r'"\u0000"', r'"\ud83d"'),
]


def sample_repositories():
    """The files of each fixture of the resolver, by its name."""
    found = {}
    for fixture in sorted(Path(__file__).parent.glob("resolve/fixtures/*/*.txt")):
        found[f"{fixture.parent.name}_{fixture.stem}"] = files_in(fixture.read_text(encoding="utf-8"))
    return found


def damaged(text, random):
    for _ in range(random.choice((1, 1, 2, 4, 8))):
        text = random.choice((_cut, _tokens, _tokens, _tokens, _lines, _value, _value))(text or " ", random)
    return text


def _cut(text, random):
    return text[: random.randrange(len(text))]


def _tokens(text, random):
    tokens = _TOKEN.findall(text)
    at, other = random.randrange(len(tokens)), random.choice((random.choice(tokens), random.choice(_SIGNS), ""))
    tokens[at : at + random.choice((0, 1, 1, 2, 5))] = [other]
    return "".join(tokens)


def _lines(text, random):
    lines = text.split("\n")
    at = random.randrange(len(lines))
    lines[at : at + random.randrange(3)] = random.choices(lines, k=random.randrange(3))
    return "\n".join(lines)


def _value(text, random):
    if not (values := list(_VALUE.finditer(text))):
        return _tokens(text, random)
    value = random.choice(values)
    return text[: value.start()] + random.choice([*_VALUES, random.choice(values)[0]]) + text[value.end() :]
