"""Small random edits to source files in any language, and to the list of files. The result need not compile."""

import os
import posixpath
import re

from extractors import registry

SEEDS = range(int(os.environ.get("CODELAKE_TEST_SEEDS", "1")))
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


def edit_file(files, original, names, random):
    (path,) = random.choices(sorted(files), [1 + len(files[path]) for path in sorted(files)])
    return {path: random.choice(MUTATIONS)(files[path], names, random)}


def borrow_line(files, original, names, random):
    """Copies a line from one file to another, so that a name appears where lookups have found nothing."""
    path, other = random.choices(sorted(files), k=2)
    (lines, at), (others, taken) = _pick_line(files[path], random), _pick_line(files[other], random)
    return {path: "".join([*lines[:at], others[taken], *lines[at:]])}


def borrow_name(files, original, names, random):
    """Renames something in one file to a name that any file defines."""
    text = files[path := random.choice(sorted(files))]
    old, new = random.choice(sorted(names & _words(text)) or [None]), random.choice(sorted(names))
    return {path: _WORD.sub(lambda word: new if word[0] == old else word[0], text)}


def add_file(files, original, names, random):
    """An edited copy of a file, so that many of its names get a rival."""
    path = random.choice(sorted(files))
    return {_other_path(path, files, random): random.choice(MUTATIONS)(files[path], names, random)}


def remove_file(files, original, names, random):
    return {random.choice(sorted(files)): None} if len(files) > 2 else {}


def rename_file(files, original, names, random):
    path = random.choice(sorted(files))
    return {path: None} | {_other_path(path, files, random): files[path]}


def edit_manifest(files, original, names, random):
    """Changes a word or a line of a manifest. Where none is left, it restores a file."""
    if not (manifests := sorted(filter(is_manifest, files))):
        return restore_file(files, original, names, random)
    text = files[path := random.choice(manifests)]
    return {path: random.choice((rename_in_file, replace_one_name, delete_line))(text, _words(text), random)}


def restore_file(files, original, names, random):
    """Undoes the edits of a file, so that lookups which have failed since then succeed again."""
    paths = files.keys() | original.keys() if len(files) > 2 else original  # the last files are not removed
    edited = sorted(path for path in paths if files.get(path) != original.get(path))
    return {path: original.get(path) for path in random.sample(edited, min(1, len(edited)))}


def is_manifest(path):
    return any(extractor.function == "read_manifest" for extractor in registry.matching(path))


def applied(files, changes):
    """The files after the changes, in which None removes a file."""
    return {path: text for path, text in sorted((files | changes).items()) if text is not None}


def _words(text):
    return set(_WORD.findall(text))


def _other_path(path, files, random):
    """The same name in another folder, or another name in the same folder."""
    (folder, name), other = posixpath.split(path), random.choice(sorted(files))
    if is_manifest(path) or random.random() < 0.5:
        return posixpath.join(posixpath.dirname(other), name)
    stem = random.choice(("a", "z", posixpath.basename(other).partition(".")[0]))
    return posixpath.join(folder, stem + posixpath.splitext(name)[1])


# Each takes the files by path, and those that the repository began with. It returns the changed files.
CHANGES = (edit_file, borrow_line, borrow_name, add_file, remove_file, rename_file, edit_manifest, restore_file)
