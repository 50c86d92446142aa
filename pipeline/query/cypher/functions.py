"""The SQL for each Cypher function and aggregate."""

from collections.abc import Iterator

from pipeline.query.cypher.syntax import CypherError, Expression
from pipeline.query.cypher.values import IDENTITY, LIMIT_MARK, LIST, NULL, NUMBERS, Value, common_type, expect, fail

MAX_RANGE = 1_000_000  # DuckDB neither counts the memory of a range nor stops while it makes one

_COUNT = "CASE WHEN {%d} < 0 THEN " + fail("a length or offset is negative") + " ELSE {%d} END"
_FIRST, _SECOND = _COUNT % (1, 1), _COUNT % (2, 2)
_RANGE = (
    f"generate_series({{0}}, CASE WHEN {{2}} = 0 THEN {fail('the step of a range is 0')}"
    f" WHEN ({{1}}::DOUBLE - {{0}}) / {{2}} >= {MAX_RANGE}"
    f" THEN {fail(f'{LIMIT_MARK}a range has more than {MAX_RANGE:,} numbers; shorten it')} ELSE {{1}} END, {{2}})"
)
_WHOLE = "coalesce(TRY_CAST(regexp_extract({0}, '^([-+]?[0-9]+)$', 1) AS BIGINT), TRY_CAST(trunc(%s) AS BIGINT))"
_FRACTION = r"TRY_CAST(regexp_extract({0}, '^[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?$') AS DOUBLE)"

# name(parameter types) -> result type and SQL. `same` is the first argument's type, `element` that of its elements.
_FUNCTIONS = {
    "abs(numeric)": ("same", "abs({0})"),
    "ceil(numeric)": ("float", "ceil({0}::DOUBLE)"),
    "floor(numeric)": ("float", "floor({0}::DOUBLE)"),
    "round(numeric)": ("float", "floor({0}::DOUBLE + 0.5)"),
    "round(numeric integer)": ("float", "round({0}::DOUBLE, {1}::INTEGER)"),
    "sign(numeric)": ("integer", "sign({0})::BIGINT"),
    "sqrt(numeric)": ("float", "CASE WHEN {0} < 0 THEN 'NaN'::DOUBLE ELSE sqrt({0}) END"),
    "tofloat(numeric)": ("float", "{0}::DOUBLE"),
    "tofloat(string)": ("float", _FRACTION),
    "tointeger(integer)": ("integer", "{0}"),
    "tointeger(numeric)": ("integer", "trunc({0})::BIGINT"),
    "tointeger(string)": ("integer", _WHOLE % _FRACTION),
    **{f"tostring({name})": ("string", "{0}::VARCHAR") for name in ("string", "integer", "float", "boolean")},
    "tolower(string)": ("string", "lower({0})"),
    "toupper(string)": ("string", "upper({0})"),
    "trim(string)": ("string", r"regexp_replace({0}, '^[\s\pZ]+|[\s\pZ]+$', '', 'g')"),
    "ltrim(string)": ("string", r"regexp_replace({0}, '^[\s\pZ]+', '')"),
    "rtrim(string)": ("string", r"regexp_replace({0}, '[\s\pZ]+$', '')"),
    "left(string integer)": ("string", f"left({{0}}, {_FIRST})"),
    "right(string integer)": ("string", f"right({{0}}, {_FIRST})"),
    "substring(string integer)": ("string", f"substring({{0}}, {_FIRST} + 1)"),
    "substring(string integer integer)": ("string", f"substring({{0}}, {_FIRST} + 1, {_SECOND})"),
    "replace(string string string)": ("string", "replace({0}, {1}, {2})"),
    "split(string string)": (LIST + "string", "CASE WHEN {1} IS NOT NULL THEN string_split({0}, {1}) END"),
    "size(string)": ("integer", "length({0})"),
    "size(list)": ("integer", "len({0})"),
    "reverse(string)": ("string", "reverse({0})"),
    "reverse(list)": ("same", "list_reverse({0})"),
    "head(list)": ("element", "list_extract({0}, 1)"),
    "last(list)": ("element", "list_extract({0}, -1)"),
    "tail(list)": ("same", "list_slice({0}, 2, -1)"),
    "range(integer integer)": (LIST + "integer", _RANGE.replace("{2}", "1")),
    "range(integer integer integer)": (LIST + "integer", _RANGE),
    **{
        f"{name}({kind})": ("string", f"struct_extract({{0}}, '{key}')")
        for name in ("id", "elementid")
        for kind, key in IDENTITY.items()
    },
    "labels(node)": (LIST + "string", "CASE WHEN {0} IS NOT NULL THEN [struct_extract({0}, 'kind')] END"),
    "type(relationship)": ("string", "struct_extract({0}, 'edge_type')"),
    "length(path)": ("integer", "len(struct_extract({0}, 'relationships'))"),
    "nodes(path)": (LIST + "node", "struct_extract({0}, 'nodes')"),
    "relationships(path)": (LIST + "relationship", "struct_extract({0}, 'relationships')"),
}
AGGREGATES = ("count", "collect", "min", "max", "sum", "avg", "stdev", "stdevp")


def _fits(value: Value, wanted: str) -> bool:
    general = "list" if value.is_list else "numeric" if value.type in NUMBERS else None
    return value.type == "null" or wanted in (value.type, general)


def function(call: Expression, arguments: list[Value]) -> Value:
    if call.distinct:
        raise CypherError(call.at, "DISTINCT belongs in an aggregate")
    if call.value == "coalesce" and arguments:
        result = common_type(call.at, (argument.type for argument in arguments))
        return Value(f"coalesce({', '.join(argument.sql for argument in arguments)})", result)
    signatures = [signature for signature in _FUNCTIONS if signature.startswith(f"{call.value}(")]
    for signature in signatures:
        wanted = signature.partition("(")[2][:-1].split()
        if len(wanted) == len(arguments) and all(map(_fits, arguments, wanted)):
            if any(argument.type == "null" for argument in arguments):
                return NULL
            result, template = _FUNCTIONS[signature]
            result = {"same": arguments[0].type, "element": arguments[0].element}.get(result, result)
            return Value(f"({template.format(*(argument.sql for argument in arguments))})", result)
    if not signatures:
        raise CypherError(call.at, f"the function {call.value}() is not supported")
    given = ", ".join(argument.type for argument in arguments)
    known = " or ".join(signature.replace(" ", ", ") for signature in signatures)
    raise CypherError(call.at, f"{call.value}({given}) is not supported; there is {known}")


def aggregates(expression: Expression) -> Iterator[Expression]:
    """The outermost aggregates in an expression."""
    if expression.form == "call" and expression.value in AGGREGATES:
        yield expression
    else:
        for operand in expression.operands[: 1 if expression.form in ("comprehension", "quantified") else None]:
            yield from aggregates(operand)


def aggregate(call: Expression, argument: Value, order: str, column: str) -> tuple[str, Value]:
    """The SQL that gathers a group's rows, in their `order`, and the call's value once that is in `column`."""
    name, distinct = call.value, "DISTINCT " if call.distinct else ""
    if name == "count":
        return f"count({distinct}{argument.identity})", Value(column, "integer")
    if name == "collect":
        result = f"coalesce({column}, [])"
        if order and distinct:  # DuckDB cannot sort a distinct list by other columns
            result = f"list_filter({result}, lambda kept, place: list_position({column}, kept) = place)"
            distinct = ""
        gathered = f"list({distinct}{argument.sql} {order or 'ORDER BY ' + argument.sql})"
        return f"{gathered} FILTER ({argument.identity} IS NOT NULL)", Value(result, LIST + argument.type)
    if name in ("min", "max"):
        by_identity = f"arg_{name}({argument.sql}, {argument.identity})"
        return by_identity if argument.type in IDENTITY else f"{name}({argument.sql})", Value(column, argument.type)
    numbers = f"({distinct}{'NULL::BIGINT' if argument.type == 'null' else expect(call.at, argument, *NUMBERS).sql})"
    if name == "sum" and argument.type in ("integer", "null"):
        return f"coalesce(sum{numbers}, 0)::BIGINT", Value(column, "integer")
    if name == "sum":
        return f"coalesce(sum{numbers}, 0)", Value(column, argument.type)
    template = {"avg": "avg{}", "stdev": "coalesce(stddev_samp{}, 0)", "stdevp": "coalesce(stddev_pop{}, 0)"}[name]
    return template.format(numbers), Value(column, "float")
