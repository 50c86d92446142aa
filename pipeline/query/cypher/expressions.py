"""Compiles a Cypher expression to typed SQL."""

from dataclasses import replace

import duckdb

from pipeline.lake.parquet_sql import quote
from pipeline.query.cypher.functions import AGGREGATES, function
from pipeline.query.cypher.operators import alike, binary, may_be_nan, quantify
from pipeline.query.cypher.statement import Scope, check_size, constant_type
from pipeline.query.cypher.syntax import CypherError, Expression, variables
from pipeline.query.cypher.values import LIST, MAP, NULL, PROPERTIES, SQL_TYPES, Value, common_type, expect, map_of

ENDS = {"startnode": "source_hash", "endnode": "target_hash"}


def compile_expression(scope: Scope, expression: Expression) -> Value:
    value = (scope.computed and scope.computed.get(expression)) or _compile(scope, expression)
    check_size(len(value.sql))
    return value


def condition(scope: Scope, expression: Expression) -> str:
    return expect(expression.at, compile_expression(scope, expression), "boolean").sql


def _compile(scope: Scope, expression: Expression) -> Value:
    at, value, operands = expression.at, expression.value, expression.operands
    match expression.form:
        case "null":
            return NULL
        case "string" | "integer" | "float" | "boolean":
            kind = constant_type(at, value)
            return Value(quote(value) if kind == "string" else f"{value!r}::{SQL_TYPES[kind]}", kind)
        case "parameter":
            return scope.statement.bind(at, scope.statement.argument(expression))
        case "variable":
            if value not in scope.variables:
                raise CypherError(at, f"the variable `{value}` {scope.missing}")
            return scope.variables[value]
        case "and" | "or":
            joined = f" {expression.form.upper()} ".join(condition(scope, operand) for operand in operands)
            return Value(f"({joined})", "boolean")
        case "not":
            return Value(f"(NOT {condition(scope, operands[0])})", "boolean")
        case "pattern" | "exists" | "count":
            return _subquery(scope, expression)
        case "comprehension" | "quantified":
            return _iteration(scope, expression)
        case "call" if value in AGGREGATES:
            raise CypherError(at, f"{value}() is not allowed here; compute it as an item of WITH or RETURN")
        case "call" if value in ENDS and len(operands) == 1 and not expression.distinct:
            return _end(scope, expression)
        case "binary" if value in ("=", "<>", "in") and any(map(_names_a_type, operands)):
            return binary(at, value, *(_lower_case(compile_expression(scope, operand)) for operand in operands))
        case "binary" if value == "in" and operands[1].form == "list" and operands[1].operands:
            return _among(scope, expression)
    return _apply(scope, expression, [compile_expression(scope, operand) for operand in operands])


def _apply(scope: Scope, expression: Expression, operands: list[Value]) -> Value:
    at = expression.at
    match expression.form:
        case "binary" if expression.value == "in" and _is_joinable(scope, expression, *operands):
            return Value(f"({operands[0].sql} IN (SELECT unnest({operands[1].sql})))", "boolean")
        case "binary":
            if expression.value == "=~":
                _check_regex(scope, expression.operands[1])
            return binary(at, expression.value, *operands)
        case "minus":
            return binary(at, "*", Value("(-1)", "integer"), operands[0])
        case "call":
            return function(expression, operands)
        case "is_null":
            return Value(f"({operands[0].identity} IS NULL)", "boolean")
        case "list":
            kind = common_type(at, (operand.type for operand in operands))
            return Value(f"[{', '.join(operand.sql for operand in operands)}]", LIST + kind)
        case "map":
            return map_of(at, expression.value, operands)
        case "case":
            tests, results = operands[:-1:2], [*operands[1::2], operands[-1]]
            pairs = zip(tests, results, strict=False)
            branches = " ".join(f"WHEN {expect(at, test, 'boolean').sql} THEN {result.sql}" for test, result in pairs)
            kind = common_type(at, (result.type for result in results))
            return Value(f"(CASE {branches} ELSE {results[-1].sql} END)", kind)
    if any(operand.type == "null" for operand in operands):
        return NULL
    if expression.form == "property" and operands[0].type.startswith(MAP):
        member = operands[0].members.get(expression.value)
        return Value(operands[0].field(expression.value), member) if member else NULL
    if expression.form == "property":
        return _property(scope, expression, expect(at, operands[0], *PROPERTIES))
    if expression.form == "labelled":
        subject = expect(at, operands[0], *PROPERTIES)
        kind = subject.field("kind" if subject.type == "node" else "edge_type")
        tests_sql = " AND ".join(f"{kind} IN ({', '.join(map(quote, group))})" for group in expression.value)
        return Value(f"({tests_sql})", "boolean")
    source = expect(at, operands[0], "list")
    start, *end = (expect(at, bound, "integer").sql for bound in operands[1:])
    first = f"{start} + ({start} >= 0)::BIGINT"  # DuckDB counts from 1, and includes a slice's end
    if end:
        return Value(f"list_slice({source.sql}, {first}, {end[0]} - ({end[0]} < 0)::BIGINT)", source.type)
    return Value(f"list_extract({source.sql}, {first})", source.element)


def _property(scope: Scope, expression: Expression, owner: Value) -> Value:
    kind = PROPERTIES[owner.type].get(expression.value)
    if kind is None:
        scope.statement.notes.append(f"{expression.at}: no {owner.type} has `{expression.value}`, so it is null")
        return NULL
    return Value(owner.field(expression.value) + ("::BIGINT" if kind == "integer" else ""), kind)


def _among(scope: Scope, expression: Expression) -> Value:
    """Compiles IN with a list literal, which may mix types."""
    item, *options = (
        compile_expression(scope, part) for part in (expression.operands[0], *expression.operands[1].operands)
    )
    if all(alike(item.type, option.type) for option in options) and not may_be_nan(item):
        return Value(f"({item.identity} IN ({', '.join(option.identity for option in options)}))", "boolean")
    return Value(f"({' OR '.join(binary(expression.at, '=', item, option).sql for option in options)})", "boolean")


def _is_joinable(scope: Scope, test: Expression, item: Value, source: Value) -> bool:
    """Whether IN can hash a parameter's list once, and not search it for each row."""
    is_plain = source.is_list and source.element in SQL_TYPES and alike(item.type, source.element)
    return is_plain and not may_be_nan(item) and test.operands[1].form == "parameter" and not scope.in_lambda


def _check_regex(scope: Scope, pattern: Expression) -> None:
    """Has DuckDB check the pattern now, so that the error can give its position in the query."""
    text = scope.statement.argument(pattern) if pattern.form == "parameter" else pattern.value
    if pattern.form in ("string", "parameter") and isinstance(text, str):
        try:
            duckdb.connect().execute(f"SELECT regexp_full_match('', {quote(text)})").fetchall()
        except duckdb.Error as error:
            cause = str(error).removeprefix("Invalid Input Error: ").partition("\n")[0][:200]
            raise CypherError(pattern.at, f"not a regular expression in RE2's syntax ({cause})") from error


def _names_a_type(expression: Expression) -> bool:
    return expression.form == "call" and expression.value in ("type", "labels")


def _lower_case(value: Value) -> Value:
    """Labels and types are stored in lower case, and may be written in any."""
    if value.type == LIST + "string":
        return Value(f"list_transform({value.sql}, lambda word: lower(word))", value.type)
    return Value(f"lower({value.sql})", value.type) if value.type == "string" else value


def _end(scope: Scope, call: Expression) -> Value:
    if scope.in_lambda:
        raise CypherError(call.at, f"{call.value}() inside a list comprehension or quantifier is not supported")
    edge = expect(call.at, compile_expression(scope, call.operands[0]), "relationship")
    if edge.type == "null":
        return NULL
    node = scope.statement.entity("node", scope.statement.fresh("node"))
    at_end = f"{node.identity} = {edge.field(ENDS[call.value])}"
    return Value(f"(SELECT {node.sql} FROM nodes AS {node.table} WHERE {at_end})", "node")


def _subquery(scope: Scope, expression: Expression) -> Value:
    if scope.in_lambda:
        raise CypherError(expression.at, "a pattern inside a list comprehension or quantifier is not supported")
    if expression.form == "pattern" and (new := variables(expression) - set(scope.variables)):
        raise CypherError(expression.at, f"a pattern test cannot introduce `{min(new)}`; use EXISTS {{ MATCH ... }}")
    return scope.statement.subquery(scope, expression.value, expression.form == "count")


def _iteration(scope: Scope, expression: Expression) -> Value:
    source = expect(expression.at, compile_expression(scope, expression.operands[0]), "list")
    if source.type == "null":
        return NULL
    word, name = expression.value if expression.form == "quantified" else (None, expression.value)
    each = scope.statement.fresh("each")
    inner = replace(
        scope,
        variables=scope.variables | {name: Value(each, source.element)},
        computed={known: value for known, value in scope.computed.items() if name not in variables(known)},
        in_lambda=True,
    )
    test = f"lambda {each}: {condition(inner, expression.operands[1])}::BOOLEAN"
    if word:
        return Value(quantify(word, f"list_transform({source.sql}, {test})"), "boolean")
    result = compile_expression(inner, expression.operands[2])
    return Value(f"list_transform(list_filter({source.sql}, {test}), lambda {each}: {result.sql})", LIST + result.type)
