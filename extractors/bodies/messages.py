"""Decides from its place whether a string is a message for people, or a value that must not be stored."""

import re
from typing import NamedTuple

from tree_sitter import Node

from extractors.bodies.prose import is_sentence
from extractors.masking import Style, secret_spans
from extractors.masking.names import ends_in_secret, secrecy_of, word_set, words_of

_MESSAGE_WORDS = word_set(
    "message messages msg error errors errorf err exception raise throw panic fatal fatalf fail failure abort bail"
    " anyhow assert expect warn warnf warning info infof debug debugf trace log logger logging print printf println"
    " eprintln fprintf puts alert notice flash toast notify success title label description detail help hint"
    " placeholder summary reason subject usage verbose gettext ngettext pgettext translate"
)
_TRANSLATES = re.compile(r"(?:^|[.$])[_t]$")
_SETTING_WORDS = word_set("default defaults fallback env environ getenv environment config settings setting class")
_DEFAULTS = re.compile(r"parameter|assignment_pattern|annotation_type_element")
_BINDINGS = re.compile(r"assignment|declarator|_spec$|(?:const|static)_item|(?:let|var|property)_declaration|field_def")
_RAISES = frozenset({"raise_statement", "throw_statement", "throw_expression"})
_BODIES = re.compile(r"block$|body|^(?:module|program|source_file|compilation_unit|declaration_list|statement_list)$")
# The fields that name what a value is for: its key, its variable, or the function or type that is given it.
_LABELS = ("key", "left", "name", "pattern", "property", "function", "method", "macro", "constructor", "type")
_MAX_DEPTH = 12
_MAX_LABEL = 80
_MAX_LEAD = 200


class _Place(NamedTuple):
    labels: list[str]  # innermost first
    is_default: bool
    is_assigned: bool  # it is the whole value of a variable


def is_message(string: Node, words: str, source: bytes, *, in_function: bool) -> bool:
    """Whether to store a string's plain words.

    The nearest name around it that says anything decides. If none does, it must be a sentence in a function.
    """
    place = _place_of(string, source)
    if place.is_default:
        return False
    if string.type == "jsx_text" or place.labels[:1] == ["raise"]:
        return True
    return _is_for_people(place, words, in_function) and not _is_masked(string, source)


def _is_for_people(place: _Place, words: str, in_function: bool) -> bool:
    for distance, label in enumerate(place.labels):
        if ends_in_secret(label):
            return False
        if _TRANSLATES.search(label) or not _MESSAGE_WORDS.isdisjoint(words_of(label)):
            return distance == 0 or words[0].isupper() or is_sentence(words)  # not `assert login("open sesame")`
        if secrecy_of(label) or not _SETTING_WORDS.isdisjoint(words_of(label)):
            return False
    return in_function and not place.is_assigned and is_sentence(words)


def _place_of(string: Node, source: bytes) -> _Place:
    labels: list[str] = []
    is_assigned, node = False, string
    for _ in range(_MAX_DEPTH):
        if (parent := node.parent) is None or _BODIES.search(kind := parent.type):
            return _Place(labels, False, is_assigned)
        beside_parameter = kind.endswith("_declaration") and node in parent.children_by_field_name("default_value")
        if _DEFAULTS.search(kind) or beside_parameter:
            break
        is_assigned |= not labels and bool(_BINDINGS.search(kind))
        if kind in _RAISES:
            labels[-1:] = ["raise"]  # in place of what is raised, whose name may be any, such as `InvalidToken`
        elif kind == "assert_statement":
            labels.append("assert")
        elif (label := _label(parent, node)) is not None:
            start = parent.start_byte if kind in ("call", "method_invocation") else label.start_byte  # with a receiver
            labels.append(source[max(start, label.end_byte - _MAX_LABEL) : label.end_byte].decode(errors="replace"))
        node = parent
    return _Place(labels, True, is_assigned)  # one that is nested too deeply to tell counts as a default


def _label(parent: Node, child: Node) -> Node | None:
    is_first = parent.type in ("jsx_attribute", "argument", "keyed_element")  # these have no field for it
    candidates = [parent.named_child(0)] if is_first else map(parent.child_by_field_name, _LABELS)
    before = (one for one in candidates if one is not None and one.end_byte <= child.start_byte)
    label = next(before, None)
    return None if label is None or ("string" in label.type and parent.type.startswith("binary")) else label


def _is_masked(string: Node, source: bytes) -> bool:
    """Whether the mask takes the string for a secret by what leads to it, as in `set("PASSWORD", "open sesame")`."""
    lead = source[max(string.start_byte - _MAX_LEAD, 0) : string.start_byte].decode(errors="replace")
    head = source[string.start_byte : min(string.end_byte, string.start_byte + _MAX_LEAD)].decode(errors="replace")
    return any(len(lead) <= start <= len(lead) + 4 for start, _ in secret_spans(lead + head, Style.CODE))
