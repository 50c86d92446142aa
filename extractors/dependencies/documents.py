"""Parses JSON, TOML and YAML into plain values, fast enough for large lock files. Each raises `ValueError`."""

import tomllib
from collections.abc import Callable
from typing import Any

import yaml

from extractors.infra.data import yaml_problem
from extractors.json_text import json_value

MAX_DEPTH = 200

_TRUNCATED = ", so it may be truncated"


def json_object(text: str) -> dict[str, Any]:
    try:
        value = json_value(text, MAX_DEPTH)
    except ValueError as error:
        is_cut = text.lstrip().startswith("{") and ("never closed" in str(error) or not text.rstrip().endswith("}"))
        raise ValueError(f"{error}{_TRUNCATED * is_cut}") from error
    if not isinstance(value, dict):
        raise ValueError("expected a JSON object")
    return value


def toml_table(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise ValueError(f"{error}{_TRUNCATED * ('end of document' in str(error))}") from error


def yaml_mappings(text: str) -> list[dict[str, Any]]:
    """Each document that is not empty. Scalars stay text, and an alias shares its anchor's value."""
    try:
        documents = [document for document in _yaml_documents(text) if document]
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        is_cut = mark is not None and mark.line >= text.rstrip().count("\n")
        raise ValueError(f"not valid YAML: {yaml_problem(error, text)}{_TRUNCATED * is_cut}") from error
    if not all(isinstance(document, dict) for document in documents):
        raise ValueError("expected a YAML mapping")
    return documents


def _yaml_documents(text: str) -> list[Any]:
    """Builds the values straight from the parser's events, in a fifth of the time that `yaml.load` takes."""
    next_event: Callable[[], Any] = yaml.CBaseLoader(text).get_event
    anchors: dict[str, Any] = {}
    outer: list[tuple[list[Any], str | None]] = []
    items: list[Any] = []
    while event := next_event():
        kind: type = type(event)
        if kind is yaml.ScalarEvent:
            value, anchor = event.value, event.anchor
        elif kind is yaml.MappingStartEvent or kind is yaml.SequenceStartEvent:
            if len(outer) > MAX_DEPTH:
                raise ValueError(f"nested more than {MAX_DEPTH} deep at line {event.start_mark.line + 1}")
            outer.append((items, event.anchor))
            items = []
            continue
        elif kind is yaml.MappingEndEvent or kind is yaml.SequenceEndEvent:
            value = items if kind is yaml.SequenceEndEvent else _mapping(items)
            items, anchor = outer.pop()
        elif kind is yaml.AliasEvent:
            value, anchor = anchors.get(event.anchor), None
        else:
            continue
        if anchor:
            anchors[anchor] = value
        items.append(value)
    return items


def _mapping(items: list[Any]) -> dict[str, Any]:
    return {key: value for key, value in zip(items[::2], items[1::2], strict=True) if type(key) is str}
