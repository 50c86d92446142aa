"""Reads CloudFormation and SAM templates, in YAML or JSON, and links their entries by `Ref` and similar functions."""

import re
from collections.abc import Iterator

from extractors.facts import Facts, Key, Link
from extractors.infra.containers import set_variable, use_image
from extractors.infra.data import MISSING, Item
from extractors.infra.go_templates import template_documents
from extractors.infra.lambdas import link_handler
from extractors.infra.outline import Outline
from extractors.registry import Extractor
from extractors.source import Source

_MARK = re.compile(r"""^["']?Resources["']?:|"Resources"\s*:""", re.MULTILINE)
_SECTIONS = {"Parameters": "parameter", "Mappings": "mapping", "Conditions": "condition", "Outputs": "output"}
_FUNCTIONS = ("AWS::Serverless::Function", "AWS::Lambda::Function")
_CHANNEL_NAMES = {"AWS::SQS::Queue": "QueueName", "AWS::SNS::Topic": "TopicName", "AWS::Kinesis::Stream": "Name"}
_EVENT_SOURCES = ("Queue", "Topic", "Stream", "Bucket", "EventBusName")
_SENDING_POLICIES = ("SQSSendMessagePolicy", "SNSPublishMessagePolicy", "EventBridgePutEventsPolicy")
_SENDING_ACTIONS = ("sqs:sendmessage", "sns:publish", "kinesis:putrecord", "events:putevents")
_CHANNEL_ARN = re.compile(r"arn:[\w-]+:(?:sqs|sns|kinesis):.*[:/]([\w.-]+)")


def extract(extractor: Extractor, source: Source, facts: Facts) -> None:
    if facts.format or "AWS::" not in source.text or not _MARK.search(source.text):
        return
    for template in template_documents(source)[:1]:
        if any("::" in resource["Type"].text for resource in template["Resources"].fields.values()):
            facts.format = "cloudformation"
            Stack(Outline(source, facts), template).link()


def _argument(item: Item, function: str) -> Item:
    """The argument of an intrinsic function, in its short (`!Sub`) or long (`Fn::Sub`) form."""
    if item.tag == f"!{function}":
        return item
    return item[function if function in ("Ref", "Condition") else f"Fn::{function}"]


def _first(item: Item) -> Item:
    return item.items[0] if item.items else item


def _literal(item: Item) -> str:
    return "" if item.tag else item.text


def _mentions(value: Item) -> Iterator[tuple[str, str, int]]:
    """The section, name and line of each entry that is named below `value`. `Resources` includes parameters."""
    for item in value.walk():
        if not (item.tag or item.fields):
            continue
        for function in ("Ref", "GetAtt"):
            name = _first(_argument(item, function))
            if re.fullmatch(r"\w+(?:\..*)?", name.text) and (name is item or not name.tag):
                yield "Resources", name.text.partition(".")[0], name.line
        if substitution := _argument(item, "Sub"):
            text, given = _first(substitution), substitution.items[-1] if substitution.items else MISSING
            for variable in re.findall(r"\$\{(\w+)(?:\.[\w.]+)?\}", text.text):
                if variable not in given:
                    yield "Resources", variable, text.line
        for function, section in (("If", "Conditions"), ("Condition", "Conditions"), ("FindInMap", "Mappings")):
            name = _first(_argument(item, function))
            if name.text and (name is item or not name.tag):
                yield section, name.text, name.line


class Stack:
    """One template. The constructor defines its entries, and `link` adds the links between them."""

    def __init__(self, outline: Outline, template: Item, *, is_whole: bool = True) -> None:
        self.outline, self.template = outline, template
        self.is_whole = is_whole  # if not, a tool adds resources that the file does not show
        self.resources: dict[str, int] = {}
        self._entries: list[tuple[int, Item]] = []
        for name, line, item in template["Resources"].entries():
            if kind := item["Type"].text:
                role = "cloud_function" if kind in _FUNCTIONS else "cloud_resource"
                self.resources[name] = outline.define(role, name, line, item.end_line, signature=kind)
                self._add(self.resources[name], "Resources", name, item)
        for section, kind in _SECTIONS.items():
            for name, line, item in template[section].entries():
                symbol, doc = f"{section}.{name}", _literal(item["Description"])
                index = outline.define(f"cloud_{kind}", symbol, line, item.end_line, name=name, doc=doc)
                self._add(index, "Resources" if section == "Parameters" else section, name, item)
                if exported := _literal(item["Export"]["Name"]):
                    outline.offer(index, Key("cloudformation export", exported))

    def _add(self, index: int, section: str, name: str, item: Item) -> None:
        self.outline.offer(index, self.key(name, section))
        self._entries.append((index, item))

    @staticmethod
    def key(name: str, section: str = "Resources") -> Key:
        return Key(f"cloudformation {section}", name, Key.THIS_FILE)

    def link(self) -> None:
        for index, item in self._entries:
            self.depend(index, item)
        for name, index in self.resources.items():
            self._resource(name, index, self.template["Resources"][name])

    def depend(self, owner: int, value: Item) -> None:
        named = [("Resources", one.text, one.line) for one in value["DependsOn"].one_or_many()]
        for section, name, line in (*named, *_mentions(value)):
            # SAM adds resources too, under names that start with `Serverless` or with that of their origin.
            optional = not self.is_whole or ("Transform" in self.template and self._is_generated(name))
            self.outline.link(Link(owner, "depends_on", line, name, (self.key(name, section),), optional=optional))
        for item in value.walk():
            if (imported := _argument(item, "ImportValue")).text and (imported is item or not imported.tag):
                key = Key("cloudformation export", imported.text)
                self.outline.link(Link(owner, "depends_on", imported.line, imported.text, (key,)))

    def _is_generated(self, name: str) -> bool:
        origins = (self.template["Resources"][name[:size]] for size in range(1, min(len(name), 255)))
        return name.startswith("Serverless") or any("::Serverless::" in origin["Type"].text for origin in origins)

    def link_resources(self, owner: int, edge_type: str, value: Item) -> None:
        """Link to the resources that `value` names.

        For a queue or topic, also link to the `topic` node that code uses.
        """
        channels = [(arn[1], item.line) for item in value.walk() if (arn := _CHANNEL_ARN.fullmatch(item.text))]
        for name, line in self._named(value):
            self.outline.link(Link(owner, edge_type, line, name, (self.key(name),)))
            channels.append((self._channel(name), line))
        for channel, line in channels:
            if channel and edge_type != "connects_to":
                self.outline.link(Link(owner, edge_type, line, channel, otherwise=("topic", channel)))

    def environment(self, owner: int, variables: Item) -> None:
        for name, line, value in variables.entries():
            if not name.startswith("Fn::"):
                set_variable(self.outline, owner, name, line)
            self.link_resources(owner, "connects_to", value)

    def permissions(self, owner: int, policies: Item) -> None:
        """Add `publishes` links. A permission to send is the only sign of publishing that a template has."""
        for item in policies.walk():
            for policy in _SENDING_POLICIES:
                self.link_resources(owner, "publishes", item[policy])
            actions = (action.text.lower() for action in item["Action"].one_or_many())
            if item["Effect"].text == "Allow" and any(action.startswith(_SENDING_ACTIONS) for action in actions):
                self.link_resources(owner, "publishes", item["Resource"])

    def _named(self, value: Item) -> list[tuple[str, int]]:
        found = _mentions(value)
        return [(name, line) for section, name, line in found if section == "Resources" and name in self.resources]

    def _channel(self, name: str) -> str:
        resource = self.template["Resources"][name]
        channel = _literal(resource["Properties"][_CHANNEL_NAMES.get(resource["Type"].text, "")])
        return channel if re.fullmatch(r"[\w.-]+", channel) else ""

    def _resource(self, name: str, index: int, resource: Item) -> None:
        kind, properties = resource["Type"].text, resource["Properties"]
        if channel := self._channel(name):
            self.outline.link(Link(index, "configures", resource.line, channel, otherwise=("topic", channel)))
        if kind in _FUNCTIONS:
            self._function(
                index, properties, self.template["Globals"]["Function"] if kind == _FUNCTIONS[0] else MISSING
            )
        elif kind == "AWS::Lambda::EventSourceMapping":
            self._subscribe(properties["FunctionName"], properties["EventSourceArn"])
        elif kind == "AWS::SNS::Subscription":
            self._subscribe(properties["Endpoint"], properties["TopicArn"])
        elif kind == "AWS::SNS::Topic":
            for subscription in properties["Subscription"].items:
                self._subscribe(subscription["Endpoint"], Item(subscription.line, text=name, tag="!Ref"))
        elif kind in ("AWS::CloudFormation::Stack", "AWS::Serverless::Application"):
            location = properties["TemplateURL"] or properties["Location"]
            if (path := _literal(location)) and ":" not in path:
                self.outline.link(Link(index, "depends_on", location.line, path, (Key("file", "", path),)))
        for container in properties["ContainerDefinitions"].items:
            use_image(self.outline, index, _literal(container["Image"]), container["Image"].line)
            for variable in (*container["Environment"].items, *container["Secrets"].items):
                set_variable(self.outline, index, _literal(variable["Name"]), variable["Name"].line)
                self.link_resources(index, "connects_to", variable["Value"])

    def _subscribe(self, subscriber: Item, channel: Item) -> None:
        for name, _ in self._named(subscriber):
            self.link_resources(self.resources[name], "subscribes", channel)

    def _function(self, index: int, properties: Item, defaults: Item) -> None:
        handler, runtime = (properties[field] or defaults[field] for field in ("Handler", "Runtime"))
        code = properties["CodeUri"] or properties["Code"] or properties["InlineCode"] or defaults["CodeUri"]
        is_local = not code or (_literal(code) and ":" not in code.text and "InlineCode" not in properties)
        if is_local:
            link_handler(self.outline, index, _literal(handler), handler.line, code.text, runtime.text)
        for settings in (defaults, properties):
            self.environment(index, settings["Environment"]["Variables"])
        self.depend(index, defaults)
        for event in properties["Events"].fields.values():
            for field in _EVENT_SOURCES:
                self.link_resources(index, "subscribes", event["Properties"][field])
        self.permissions(index, properties["Policies"])
        for role, _ in self._named(properties["Role"]):
            self.permissions(index, self.template["Resources"][role]["Properties"]["Policies"])
        self.link_resources(index, "publishes", properties["DeadLetterQueue"] or properties["DeadLetterConfig"])
