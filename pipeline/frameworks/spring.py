"""Spring's controllers, settings and messaging. Its repositories are in `jpa.py`."""

import re
from collections import defaultdict

from pipeline.dataflow.rules import Effect, Rules
from pipeline.dataflow.texts import Piece, Text
from pipeline.frameworks.machinery.calls import Library, publishes, reads_setting, subscribes, whole
from pipeline.frameworks.machinery.controllers import ControllerMethod, Controllers, annotated_routes, verb_annotations
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.frameworks.machinery.path_syntax import PathSyntax, brace_paths, with_slash
from pipeline.frameworks.sqs import queue_name
from pipeline.resolve.ancestry import outside_name

_WITH_DEFAULT = re.compile(r"\$\{[^:{}]*:([^{}]*)\}")
_PLACEHOLDER = re.compile(r"[$#]\{([^{}]*)\}")


def _interpolated(text: Text) -> Text:
    """Replaces `${key:default}` by its default, and `${key}` by a hole."""
    pieces = []
    for piece in text:
        parts = _PLACEHOLDER.split(_WITH_DEFAULT.sub(r"\1", piece.text)) if piece.path else [piece.text]
        pieces += [Piece(part, None if at % 2 else piece.path) for at, part in enumerate(parts) if part]
    return tuple(pieces)


def _interpolated_name(text: Text) -> str | None:
    return whole(_interpolated(text))


def _joined(prefix: str, path: str) -> str:
    """A method's path takes the place of the `*` that ends its class's."""
    return with_slash(prefix.removesuffix("/*") if path else prefix, path)


def _routes(method: ControllerMethod) -> list[tuple[str, str]]:
    """A method without a mapping may implement an interface such as `PetsApi`, generated from OpenAPI."""
    if method.marks or not method.is_public:
        return annotated_routes(method)
    scan, cls = method.controller.scan, method.controller.cls
    if not any(outside_name(base).endswith("Api") for base in scan.code.evaluator.ancestry.bases_outside(cls)):
        return []
    operation = scan.shared(_operations).get(_normalised(method.handler.definition.name))
    return [(operation[0], f"{prefix}/{operation[1]}") for prefix in method.prefixes() or [""]] if operation else []


def _operations(scan: Scan) -> dict[str, tuple[str, str]]:
    """The HTTP method and path of each OpenAPI `operationId` that stands for only one."""
    endpoints = defaultdict(set)
    for facts in scan.code.outlines.values():
        for one in facts.definitions if facts.format == "openapi" else ():
            if one.kind == "endpoint" and one.signature:
                verb, _, path = one.symbol.partition(" ")
                endpoints[_normalised(one.signature)].add((verb, path))
    return {name: found.pop() for name, found in endpoints.items() if len(found) == 1}


def _normalised(name: str) -> str:
    """The same for `list_pets` and `listPets`, since generators respell an operation's id."""
    return re.sub(r"[\W_]", "", name).lower()


SYNTAX = PathSyntax("spring", brace_paths, _joined)
CONTROLLERS = Controllers(
    syntax=SYNTAX,
    packages=("org.springframework.",),
    verbs=verb_annotations("{}Mapping") | verb_annotations("{}Exchange") | {"RequestMapping": "", "HttpExchange": ""},
    prefixes=("RequestMapping", "HttpExchange"),
    markers=("RestController", "Controller", "RepositoryRestController", "BasePathAwareController"),
    paths="value path url 0",
    interpolate=_interpolated,
    routes=_routes,
)

FRAMEWORK = Framework(
    packages="org.springframework io.awspring",
    rules=Rules(
        functions={Effect.DEFAULT: "Environment.getProperty"}, injectors={"factory.annotation.Value": _interpolated}
    ),
    declarations=[
        CONTROLLERS,
        Library(
            "org.springframework.kafka",
            [publishes("send", "0.ProducerRecord() 0"), subscribes("@KafkaListener", "topics", _interpolated_name)],
        ),
        Library(
            "io.awspring.cloud.sqs",
            [
                publishes("send sendAsync", "0.queue() 0", queue_name),
                subscribes("@SqsListener", "0 value queueNames", _interpolated_name),
            ],
        ),
        Library(
            "org.springframework.amqp",
            [
                publishes("convertAndSend convertSendAndReceive send", "0", least_arguments=2),
                publishes("convertAndSend convertSendAndReceive send", "1", least_arguments=3),
                subscribes("@RabbitListener", "queues", _interpolated_name),
            ],
        ),
        Library("org.springframework.beans.factory.annotation", [reads_setting("@Value", "0 value")]),
        Library("org.springframework.core.env", [reads_setting("getProperty getRequiredProperty")]),
    ],
)
