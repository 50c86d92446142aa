"""Parses YAML or JSON into a tree of items with line numbers. Scalars stay text, so the key `on:` is not a boolean."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import yaml
from tree_sitter import Node
from yaml.reader import ReaderError

from extractors.json_text import json_value
from extractors.source import Source
from extractors.text import MalformedError

MAX_EXPANSION = 50  # times the items that are written out
MIN_EXPANDED_LIMIT = 200_000
ITEM_CHARACTERS = 20  # a longer scalar counts as several items
MAX_DEPTH = 200

_OLD_BREAKS = re.compile("[\x85\u2028\u2029]")  # line ends to libyaml, but not to YAML 1.2, git or an editor


@dataclass(slots=True, eq=False)
class Item:
    """A mapping, sequence or scalar. Looking up a missing key gives an empty item, which is false."""

    line: int = 0
    end_line: int = 0
    text: str = ""
    fields: dict[str, "Item"] = field(default_factory=dict)
    items: list["Item"] = field(default_factory=list)
    tag: str = ""  # a custom one, such as `!Ref`
    key_lines: dict[str, int] = field(default_factory=dict)
    size: int = 1  # with aliases expanded

    def __getitem__(self, key: str) -> "Item":
        return self.fields.get(key, MISSING)

    def __contains__(self, key: str) -> bool:
        return key in self.fields

    def __bool__(self) -> bool:
        return bool(self.text or self.fields or self.items)

    @property
    def is_true(self) -> bool:
        """Whether it is true in any of YAML 1.1's spellings."""
        return self.text.lower() in ("true", "yes", "y", "on")

    def one_or_many(self) -> list["Item"]:
        """The items of a setting that takes either one value or a list."""
        return self.items or ([self] if self else [])

    def entries(self) -> Iterator[tuple[str, int, "Item"]]:
        """Each key, its line and its value."""
        return ((key, self.key_lines[key], value) for key, value in self.fields.items())

    def walk(self) -> Iterator["Item"]:
        """This item and everything below it."""
        pending = [self]
        while pending:
            item = pending.pop()
            yield item
            pending += reversed((*item.fields.values(), *item.items))


MISSING = Item()


def documents(source: Source) -> list[Item]:
    """The file's documents, parsed once for all its extractors. Raises `MalformedError`."""
    return source.once(_from_json if source.name.lower().endswith(".json") else _from_yaml)


def _from_yaml(source: Source) -> list[Item]:
    return parse_yaml(source.text)


def parse_yaml(text: str) -> list[Item]:
    """Parse YAML from the parser's events, which lets it enforce the limits on nesting and on aliases."""
    anchors: dict[str, Item] = {}
    stack: list[tuple[Item, list[Item], str | None]] = [(Item(), [], None)]
    written = 0
    text = _OLD_BREAKS.sub(" ", text)
    try:
        for event in yaml.parse(text, yaml.CSafeLoader):
            assert event.start_mark and event.end_mark
            line, written = event.start_mark.line + 1, written + 1
            if isinstance(event, yaml.CollectionStartEvent):
                if len(stack) > MAX_DEPTH:
                    raise MalformedError(f"nested more than {MAX_DEPTH} deep at line {line}")
                stack.append((Item(line, line, tag=_custom(event.tag)), [], event.anchor))
                continue
            if isinstance(event, yaml.CollectionEndEvent):
                item, children, anchor = stack.pop()
                _fill(item, children, is_mapping=isinstance(event, yaml.MappingEndEvent))
                if item.size > max(MIN_EXPANDED_LIMIT, MAX_EXPANSION * written):
                    raise MalformedError(f"its aliases expand to over {MAX_EXPANSION} times its size at line {line}")
            elif isinstance(event, yaml.ScalarEvent):
                is_null = event.implicit[0] and event.value in ("~", "null", "Null", "NULL")
                end_line = max(line, event.end_mark.line + (event.end_mark.column > 0))
                item, anchor = (
                    Item(line, end_line, "" if is_null else event.value, tag=_custom(event.tag)),
                    event.anchor,
                )
                item.size += len(event.value) // ITEM_CHARACTERS
                written += item.size - 1
            elif isinstance(event, yaml.AliasEvent):
                item, anchor = anchors.get(event.anchor or "", MISSING), None
            else:
                continue
            if anchor:
                anchors[anchor] = item
            stack[-1][0].end_line = max(stack[-1][0].end_line, item.end_line, line * isinstance(event, yaml.AliasEvent))
            stack[-1][1].append(item)
    except yaml.YAMLError as error:
        raise MalformedError(f"not valid YAML: {yaml_problem(error, text)}") from error
    return stack[0][1]


def yaml_problem(error: yaml.YAMLError, text: str) -> str:
    if isinstance(error, ReaderError):
        line = text.encode()[: error.position].count(b"\n") + 1
        return f"a control character at line {line}"
    if not isinstance(error, yaml.MarkedYAMLError) or not error.problem_mark:
        return str(error)
    row, lines = error.problem_mark.line, text.split("\n")
    if "".join(lines[row : row + 1]).lstrip(" ").startswith("\t"):
        return f"line {row + 1} is indented with a tab"
    return f"{error.problem} at line {row + 1}"


def _custom(tag: str | None) -> str:
    return tag if tag and tag.startswith("!") and tag != "!" else ""


def _fill(item: Item, children: list[Item], *, is_mapping: bool) -> None:
    item.size += sum(child.size for child in children)
    if not is_mapping:
        item.items = children
        return
    pairs = list(zip(children[::2], children[1::2], strict=True))
    for key, value in pairs:
        if key.text == "<<":
            for merged in reversed(value.one_or_many()):
                item.fields |= merged.fields
                item.key_lines |= merged.key_lines
    for key, value in pairs:
        if key.text != "<<":
            item.fields[key.text], item.key_lines[key.text] = value, key.line


def _from_json(source: Source) -> list[Item]:
    """Parse JSON twice: `json_value` checks it, and tree-sitter gives the line numbers."""
    try:
        json_value(source.text, MAX_DEPTH)
    except ValueError as error:
        raise MalformedError(f"not valid JSON: {error}") from error
    return [_json_item(node, source) for node in _values(source.tree("json").root_node)]


def _values(node: Node) -> Iterator[Node]:
    for child in node.named_children:
        if child.is_error:
            yield from _values(child)
        elif child.type != "comment" and not child.is_missing:
            yield child


def _json_item(node: Node, source: Source) -> Item:
    item = Item(node.start_point[0] + 1, node.end_point[0] + 1)
    if node.type == "array":
        item.items = [_json_item(child, source) for child in _values(node)]
    elif node.type == "object":
        for pair in _values(node):
            if len(parts := [_json_item(part, source) for part in _values(pair)]) == 2:
                item.fields[parts[0].text], item.key_lines[parts[0].text] = parts[1], parts[0].line
    elif node.type != "null":
        text = source.data[node.start_byte : node.end_byte].decode()
        item.text = json_value(text, 1) if node.type == "string" and "\\" in text else text.strip('"')
    return item
