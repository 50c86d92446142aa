"""The public interface of docs/compatibility.md, as facts about named things.

`python -m tests.compatibility.surface > tests/compatibility/surface.txt` records it for a release.
"""

import inspect
import re
import shutil
import tempfile
from pathlib import Path

import anyio
import msgspec
import typer.main

import codelake
from assets.definitions import definitions
from pipeline import errors
from pipeline.cli.app import build_app
from pipeline.lake.config import Config
from pipeline.lake.lake import Lake
from pipeline.mcp.server import build_server
from pipeline.vocabulary import EDGE_WEIGHTS
from pipeline.web.access import Access
from pipeline.web.app import build_app as build_explorer
from tests.compatibility.make_lake import FIRST_DAY, LAKES
from tests.workspace import Workspace

REQUIRED = "requires "

# Each public macro, with arguments to call it with.
MACROS = {
    **dict.fromkeys(("builds_at", "edges_at", "nodes_at"), f"'{FIRST_DAY}'"),
    **dict.fromkeys(("callees", "callers", "impact", "symbols_named"), "'total'"),
    **dict.fromkeys(("context", "context_graph", "search", "search_documents"), "'tax'"),
    "flow": "'shop', 'full'",
    "path": "'list_orders', 'tax'",
    "snapshot_log": "",
}
# Each command that prints rows, with arguments that give some on the fixture.
ANSWERS = {
    **dict.fromkeys(("callees", "callers", "explain", "tree", "affected"), ("total",)),
    **dict.fromkeys(("context", "query", "search"), ("tax",)),
    **dict.fromkeys(("docs dirs", "entities list", "gc", "log", "schema", "source list", "status", "verify"), ()),
    "diff": (FIRST_DAY,),
    "docs search": ("tax", "--bm25"),
    "entities show": ("redis",),
    "flows": ("full", "shop"),
    "path": ("list_orders", "tax"),
}


def open_copy(lake, folder):
    space = Workspace(folder)
    shutil.copytree(lake, space.lake)
    return space


def surface(folder):
    """`folder` is empty, and gets a copy of the oldest lake to ask."""
    space = open_copy(min(LAKES.iterdir()), folder)
    parts = (python(), command_line(), answers(space), sql(space), mcp(space), explorer(space), settings())
    return {name: list(facts) for part in (*parts, dagster(space)) for name, facts in part}


def broken(listed, current):
    """What a program that was written against `listed` would miss in `current`. Anything optional may be added."""
    for name, facts in listed.items():
        if name not in current:
            yield f"{name} is gone"
            continue
        kept = set(current[name])
        yield from (f"{name} lost `{fact}`" for fact in facts if fact not in kept and not fact.startswith(REQUIRED))
        yield from (f"{name} now {fact}" for fact in current[name] if fact.startswith(REQUIRED) and fact not in facts)


def as_text(facts_by_name):
    return "".join(f"{name}: {'; '.join(facts)}".rstrip() + "\n" for name, facts in sorted(facts_by_name.items()))


def from_text(text):
    lines = (line.partition(":") for line in text.splitlines())
    return {name: [fact.strip() for fact in facts.split(";") if fact] for name, _, facts in lines}


def python():
    yield "python codelake", codelake.__all__
    members = {name: member for name, member in vars(codelake.CodeGraph).items() if not name.startswith("_")}
    yield "python CodeGraph", [*members, *({"__enter__"} & vars(codelake.CodeGraph).keys())]
    for name, function in {"connect": codelake.connect, **members}.items():
        if callable(function):
            yield f"python {name}()", _signature(inspect.signature(function))
    kinds = (errors.UsageError, errors.InputError, errors.LimitError)
    yield "exit codes", [f"{kind.__name__} {kind.exit_code}" for kind in kinds]


def _signature(signature):
    given = [(name, parameter) for name, parameter in signature.parameters.items() if name != "self"]
    for at, (name, parameter) in enumerate(given, 1):
        if parameter.kind in (parameter.POSITIONAL_ONLY, parameter.POSITIONAL_OR_KEYWORD):
            yield f"#{at} {name}"
        if parameter.kind is parameter.VAR_KEYWORD:
            yield "any keyword"
        elif parameter.default is parameter.empty:
            yield REQUIRED + name
        else:
            yield f"{name} = {parameter.default!r}"
        if parameter.kind in (parameter.KEYWORD_ONLY, parameter.POSITIONAL_OR_KEYWORD):
            yield f"keyword {name}"
    yield f"returns {getattr(signature.return_annotation, '__name__', signature.return_annotation)}"


def commands(group, prefix="codelake"):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{prefix} {name}")
        if getattr(command, "invoke_without_command", True):
            yield f"{prefix} {name}", command


def command_line():
    root = typer.main.get_command(build_app())
    for name, command in [("codelake", root), *commands(root)]:
        arguments = [each for each in command.params if each.param_type_name == "argument"]
        options = [each for each in command.params if each not in arguments]
        labelled = [*((f"#{at}", each) for at, each in enumerate(arguments, 1))]
        labelled += [(flag, each) for each in options for flag in (*each.opts, *each.secondary_opts)]
        yield name, [fact for label, each in labelled for fact in _parameter(label, each)]


def _parameter(label, parameter):
    choices = getattr(parameter.type, "choices", ())
    yield from (f"{label} {choice}" for choice in choices)
    if not choices:
        yield f"{label} <{parameter.type.name.removesuffix(' range')}>"
    if parameter.multiple or parameter.nargs == -1:
        yield f"{label} repeats"
    if parameter.required:
        yield REQUIRED + label
    elif parameter.default is not None and parameter.default is not False:
        yield f"{label} = {parameter.default}"
    if parameter.envvar:
        yield f"{label} from ${parameter.envvar}"


def answers(space):
    for command, words in ANSWERS.items():
        header = space.run(*command.split(), *words, "--format", "csv").out.splitlines()[0]
        yield f"rows of {command}", header.split(",")


def sql(space):
    views = {}
    for row in space.rows("schema"):
        if row["kind"] == "view":
            views.setdefault(f"view {row['name']}", []).append(f"{row['column']} {row['type']}")
    yield from views.items()
    signatures = dict(re.findall(r"^\| `(\w+)\((.*?)\)` \|", space.run("schema").out, re.MULTILINE))
    with codelake.connect(space.lake) as graph:
        for name, arguments in MACROS.items():
            facts = []
            for at, parameter in enumerate(filter(None, signatures[name].split(", ")), 1):
                facts += [f"#{at} {parameter}"] + [REQUIRED + parameter] * (":=" not in parameter)
            columns = graph.sql(f"DESCRIBE FROM {name}({arguments})").select("column_name", "column_type").rows()
            yield f"macro {name}", [*facts, *map(" ".join, columns)]
    yield "edge types", sorted(EDGE_WEIGHTS)


def mcp(space):
    for tool in anyio.run(build_server(space.lake).list_tools):
        yield f"tool {tool.name}", _fields(tool.input_schema, tool.input_schema)


def explorer(space):
    document = build_explorer(space.lake, Access("127.0.0.1", None)).openapi()
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            facts = []
            for parameter in operation.get("parameters", ()):
                facts += _fields(parameter["schema"], document, parameter["name"])
                facts += [REQUIRED + parameter["name"]] * parameter["required"]
            for body in operation.get("requestBody", {}).get("content", {}).values():
                facts += _fields(body["schema"], document, "body")
            yield f"route {method.upper()} {path}", facts
            content = operation["responses"]["200"]["content"]  # a download has media types, and no schema
            answer = (
                _fields(content["application/json"]["schema"], document) if "application/json" in content else content
            )
            yield f"answer of {method.upper()} {path}", [fact for fact in answer if not fact.startswith(REQUIRED)]


def settings():
    schema = msgspec.json.schema(Config)
    for section, shape in schema["$defs"]["Config"]["properties"].items():
        yield f"codelake.toml {section}", _fields(shape, schema)


def _fields(schema, document, path="", within=()):
    """Of a JSON Schema: the type, choices and default of each value in it, and which keys are required."""
    if reference := schema.get("$ref"):
        target = document
        for step in reference.split("/")[1:]:
            target = target[step]
        if reference not in within:
            yield from _fields(target, document, path, (*within, reference))
    for option in schema.get("anyOf", ()):
        yield from _fields(option, document, path, within)
    if schema.get("type") not in (None, "null") and "properties" not in schema:
        yield f"{path} <{schema['type']}>".strip()
    yield from (f"{path} {choice}" for choice in schema.get("enum", ()))
    if isinstance(schema.get("default"), str | int | float):
        yield f"{path} = {schema['default']!r}"
    inner = dict(schema.get("properties", {}))
    if isinstance(each := schema.get("items", schema.get("additionalProperties")), dict):
        inner["*"] = each
    for name, shape in inner.items():
        yield from _fields(shape, document, f"{path}.{name}".lstrip("."), within)
    yield from (REQUIRED + f"{path}.{name}".lstrip(".") for name in schema.get("required", ()))


def dagster(space):
    loaded = definitions(Lake.open(space.lake))
    graph = loaded.resolve_asset_graph()
    yield "dagster assets", sorted(key.to_user_string() for key in graph.get_all_asset_keys())
    yield "dagster checks", sorted(key.to_user_string() for key in graph.asset_check_keys)
    for kind in ("jobs", "schedules", "sensors"):
        yield f"dagster {kind}", sorted(each.name for each in getattr(loaded, kind))
    partitions = loaded.resolve_job_def("build_day").partitions_def
    yield "dagster partitions", partitions.partition_dimension_names


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print(as_text(surface(Path(scratch))), end="")
