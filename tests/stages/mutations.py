"""Small random edits to source files in any language. The result need not compile."""

import re

_WORD = re.compile(r"\w+")


def shift_lines(text, names, random):
    return "\n" + text


def replace_one_name(text, names, random):
    """Changes a type, a callee or what is defined, by putting another defined name in one place."""
    places = [word for word in _WORD.finditer(text) if word[0] in names]
    if not places:
        return text
    place = random.choice(places)
    alike = {word[0] for word in places if word[0][0].isupper() == place[0][0].isupper()} - {place[0]}
    return text[: place.start()] + random.choice(sorted(alike) or ["other"]) + text[place.end() :]


def rename_in_file(text, names, random):
    old = random.choice(sorted(names.intersection(_WORD.findall(text))) or [None])
    return _WORD.sub(lambda word: f"{old}2" if word[0] == old else word[0], text)


def delete_line(text, names, random):
    lines, at = _pick_line(text, random)
    return "".join(lines[:at] + lines[at + 1 :])


def copy_line(text, names, random):
    """The copy has one name changed, so it often defines something new and moves the definitions after it."""
    lines, at = _pick_line(text, random)
    return "".join([*lines[:at], rename_in_file(lines[at], names, random), *lines[at:]])


def swap_lines(text, names, random):
    lines, at = _pick_line(text, random)
    return "".join(lines[:at] + lines[at : at + 2][::-1] + lines[at + 2 :])


def _pick_line(text, random):
    """One whose brackets are balanced, so that most edits leave a file that parses."""
    lines = text.splitlines(keepends=True) or [""]
    balanced = [
        at
        for at, line in enumerate(lines)
        if line.strip() and all(line.count(a) == line.count(b) for a, b in ("()", "{}"))
    ]
    return lines, random.choice(balanced or [0])


MUTATIONS = (shift_lines, replace_one_name, replace_one_name, rename_in_file, delete_line, copy_line, swap_lines)
