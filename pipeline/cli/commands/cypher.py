"""`codelake cypher`."""

import json
from typing import Annotated, Any

from typer import Argument, Option

from pipeline.cli.inputs import read_text
from pipeline.cli.options import DEFAULT_LAKE, AtOption, Format, FormatOption, LakeOption, connect
from pipeline.cli.output import note, show
from pipeline.display import printable
from pipeline.errors import UsageError

_MAX_NESTING = 32


def cypher(
    query: Annotated[str | None, Argument(help="A read-only Cypher query; `-` reads stdin.")] = None,
    file: Annotated[str | None, Option("--file", metavar="PATH", help="Read the query from a file.")] = None,
    pairs: Annotated[
        list[str] | None, Option("--param", metavar="NAME=VALUE", help="A query parameter, as JSON or plain text.")
    ] = None,
    params: Annotated[
        str | None,
        Option("--params", metavar="JSON|PATH", help="A JSON object of parameters, a file with one, or `-`."),
    ] = None,
    explain: Annotated[bool, Option("--explain", help="Print the SQL and do not run it.")] = False,
    seconds: Annotated[float, Option("--timeout", min=0.001, max=86_400, help="The time limit, in seconds.")] = 5,
    rows: Annotated[int, Option("--max-rows", min=1, help="Fail if the result has more rows.")] = 10_000,
    memory: Annotated[int, Option("--max-memory", min=16, max=2**30, help="The memory limit, in MiB.")] = 256,
    depth: Annotated[int, Option("--max-depth", min=1, max=10**6, help="The longest variable-length path.")] = 32,
    paths: Annotated[int, Option("--max-paths", min=1, help="The most paths that one `*` expands.")] = 1_000_000,
    at: AtOption = None,
    style: FormatOption = Format.TABLE,
    lake: LakeOption = DEFAULT_LAKE,
) -> None:
    """Query the graph in Cypher."""
    from pipeline.query.cypher.compiler import compile_query
    from pipeline.query.cypher.running import absent_names, run_cypher
    from pipeline.query.cypher.statement import PathLimits
    from pipeline.query.guard.limits import Limits

    if (query is None) == (file is None):
        raise UsageError("give either a query or --file")
    if params == "-" and "-" in (query, file):
        raise UsageError("stdin can hold the query or the parameters, not both")
    text = read_text(file or "-") if query is None or query == "-" else query
    compiled = compile_query(text, _parameters(params, pairs or []), PathLimits(depth, paths))
    for message in compiled.notes:
        note(message)
    if explain:
        print("\n".join(map(printable, compiled.sql.split("\n"))))
        for name, value in compiled.parameters.items():
            print(f"-- ${name} = {json.dumps(value)}")
    else:
        connection = connect(lake, at)
        limits = Limits(seconds=seconds, rows=rows, memory_mib=memory)
        show(run_cypher(connection.lake, compiled, limits, list(connection.catalog.refs)), style)
        for message in absent_names(connection, compiled):
            note(message)


def _parameters(source: str | None, pairs: list[str]) -> dict[str, Any]:
    from extractors.json_text import json_value

    values = {}
    if source is not None:
        text = source if source.lstrip().startswith(("{", "[")) else read_text(source)
        try:
            values = json_value(text, _MAX_NESTING)
        except ValueError as error:
            raise UsageError(f"--params is not JSON: {error}") from error
        if not isinstance(values, dict):
            raise UsageError('--params must be a JSON object, such as {"name": "main"}')
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals:
            raise UsageError(f"--param {pair} has no value; write NAME=VALUE")
        try:
            values[name] = json.loads(value, parse_constant=str)
        except (ValueError, RecursionError):
            values[name] = value
    return values
