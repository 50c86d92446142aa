"""Reads a Serverless Framework service, its functions and resources, and links them to code, variables and topics."""

import re
from dataclasses import replace

from extractors.facts import FILE, Facts, Key, Link
from extractors.infra.cloudformation import Stack
from extractors.infra.data import Item, documents
from extractors.infra.lambdas import link_handler
from extractors.infra.outline import Outline
from extractors.registry import Extractor
from extractors.source import Source

_SELF = re.compile(r"\$\{self:([\w.-]+)\}")
_FILE = re.compile(r"\$\{file\(([\w./-]+)\)")
_MAX_ROUNDS, _MAX_LENGTH = 5, 1000  # variables may refer to each other in a cycle
# An event, and its field that gives a topic's bare name.
_EVENTS = {"sqs": "", "stream": "", "sns": "topicName", "kafka": "topic", "msk": "topic", "rabbitmq": "queue"}


def extract(extractor: Extractor, source: Source, facts: Facts) -> None:
    for document in documents(source)[:1]:
        if not (document["service"] or document["functions"]):
            return
        facts.format = extractor.name
        outline, service = Outline(source, facts), FILE
        if name := document["service"].text or document["service"]["name"].text:
            symbol = f"service.{name}"
            service = outline.define("cloud_service", symbol, document.line, document.end_line, name=name)
        stack = Stack(outline, _merged(document["resources"], depth=2), is_whole=False)
        stack.link()
        for name, line, function in _merged(document["functions"], depth=1).entries():
            logical_id = (name[:1].upper() + name[1:]).replace("-", "Dash").replace("_", "Underscore")
            keys = [stack.key(f"{logical_id}LambdaFunction")]
            symbol = f"functions.{name}" if name in stack.resources else name
            index = outline.define(
                "cloud_function", symbol, line, function.end_line, name=name, parent=service, keys=keys
            )
            _function(stack, index, function, document)
        for item in document.walk():
            for path in _FILE.findall(item.text):
                outline.link(Link(FILE, "imports", item.line, path, (Key("file", "", path),), optional=True))


def _merged(section: Item, depth: int) -> Item:
    """Merge a section that is written as a list of parts."""
    if not section.items:
        return section
    whole, parts = Item(), dict[str, list[Item]]()
    for part in section.items:
        whole.key_lines |= part.key_lines
        for name, value in part.fields.items():
            parts.setdefault(name, []).append(value)
    for name, values in parts.items():
        whole.fields[name] = _merged(Item(items=values), depth - 1) if depth > 1 else values[-1]
    return whole


def _expanded(item: Item, document: Item) -> Item:
    """Replace each `${self:a.b}` with the file's value at that path."""

    def look_up(variable: re.Match[str]) -> Item:
        found = document
        for name in variable[1].split("."):
            found = found[name]
        return found

    for _ in range(_MAX_ROUNDS):
        if (variable := _SELF.fullmatch(item.text)) and (found := look_up(variable)):
            item = replace(found, line=item.line)
        elif "${self:" in item.text and len(item.text) < _MAX_LENGTH:
            item = replace(item, text=_SELF.sub(lambda one: look_up(one).text[:_MAX_LENGTH] or one[0], item.text))
    return item


def _function(stack: Stack, index: int, function: Item, document: Item) -> None:
    provider, handler = document["provider"], _expanded(function["handler"], document)
    runtime = _expanded(function["runtime"] or provider["runtime"], document).text
    link_handler(stack.outline, index, handler.text, handler.line, function["module"].text, runtime)
    stack.depend(index, function)
    for settings in (provider, function):
        stack.environment(index, _expanded(settings["environment"], document))
    shared = provider["iam"]["role"]["statements"] or provider["iamRoleStatements"]
    if "role" not in function:
        stack.permissions(index, function["iamRoleStatements"] or shared)
    for event in function["events"].items:
        for kind, field in _EVENTS.items():
            source = _expanded(event[kind], document)
            stack.link_resources(index, "subscribes", _expanded(source["arn"], document) or source)
            topic = _expanded(source[field], document) or source
            if field and not topic.tag and re.fullmatch(r"[\w.-]+", topic.text):
                stack.outline.link(Link(index, "subscribes", topic.line, topic.text, otherwise=("topic", topic.text)))
