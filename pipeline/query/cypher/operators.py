"""The SQL for Cypher's operators, with openCypher's rules for nulls and for values of different types."""

from pipeline.query.cypher.syntax import CypherError, Position
from pipeline.query.cypher.values import LIST, MAP, NULL, NUMBERS, Value, common_type, expect, fail

_UNKNOWN = "NULL::BOOLEAN"
_TEXT_TESTS = {"starts": "starts_with", "ends": "ends_with", "contains": "contains", "=~": "regexp_full_match"}


def binary(at: Position, operator: str, left: Value, right: Value) -> Value:
    if operator in "+-*/%^":
        return _arithmetic(at, operator, left, right)
    if MAP in left.type and MAP in right.type:
        raise CypherError(at, "comparing maps is not supported; compare their values")
    if operator in _TEXT_TESTS:
        is_text = left.type == right.type == "string"
        sql = f"{_TEXT_TESTS[operator]}({left.sql}, {right.sql})" if is_text else _UNKNOWN
    elif operator == "xor":
        sql = f"({expect(at, left, 'boolean').sql} <> {expect(at, right, 'boolean').sql})"
    elif operator == "in":
        sql = _member(left, expect(at, right, "list"))
    elif operator in ("=", "<>"):
        sql = equal(left, right) if operator == "=" else f"(NOT {equal(left, right)})"
    elif left.is_list and right.is_list:
        raise CypherError(at, f"{operator} between lists is not supported")
    else:
        is_ordered = alike(left.type, right.type) and left.type in (*NUMBERS, "string", "boolean")
        sql = _compare(left, operator, right) if is_ordered else _UNKNOWN
    return Value(sql, "boolean")


def may_be_nan(value: Value) -> bool:
    return value.type in ("float", "number")


def _compare(left: Value, operator: str, right: Value) -> str:
    """In DuckDB, NaN equals itself and is the greatest number. In Cypher, it compares as false with any number."""
    tests = [f"{left.identity} {operator} {right.identity}"]
    for one, other in ((left, right), (right, left)):
        if may_be_nan(one):
            tests.append(f"(NOT isnan({one.sql}::DOUBLE) OR {other.sql} IS NULL)")
    return f"({' AND '.join(tests)})"


def alike(left: str, right: str) -> bool:
    """Whether SQL's `=` means Cypher's for these types, NaN aside."""
    return (left == right and not left.startswith((LIST, MAP))) or (left in NUMBERS and right in NUMBERS)


def equal(left: Value, right: Value) -> str:
    if "null" in (left.type, right.type):
        return _UNKNOWN
    if alike(left.type, right.type):
        return _compare(left, "=", right)
    if not (left.is_list and right.is_list):
        return f"(CASE WHEN {left.sql} IS NOT NULL AND {right.sql} IS NOT NULL THEN false END)"
    pair = f"pair{left.type.count(LIST)}"
    same = equal(Value(f"{pair}[1]", left.element), Value(f"{pair}[2]", right.element))
    every = quantify("all", f"list_transform(list_zip({left.sql}, {right.sql}), lambda {pair}: {same})")
    return f"(CASE len({left.sql}) = len({right.sql}) WHEN true THEN {every} WHEN false THEN false END)"


def quantify(word: str, truths: str) -> str:
    """`all`, `any`, `none` or `single` over a list of booleans, in which a null might be either."""
    held = f"len(list_filter({truths}, lambda truth: truth))"
    known = f"list_count({truths}) = len({truths})"
    if word == "single":
        return f"(CASE WHEN {held} > 1 THEN false WHEN {known} THEN {held} = 1 END)"
    decisive, result = {"all": ("false", "false"), "any": ("true", "true"), "none": ("true", "false")}[word]
    return f"(CASE WHEN list_contains({truths}, {decisive}) THEN {result} WHEN {known} THEN NOT {result} END)"


def _member(item: Value, source: Value) -> str:
    if source.type == "null":
        return _UNKNOWN
    if not alike(item.type, source.element) or item.type == "null" or may_be_nan(item):
        same = equal(item, Value("member", source.element))
        return quantify("any", f"list_transform({source.sql}, lambda member: {same})")
    return (
        f"(CASE WHEN len({source.sql}) = 0 THEN false WHEN list_contains({source.sql}, {item.sql}) THEN true"
        f" WHEN {item.identity} IS NOT NULL AND list_count({source.sql}) = len({source.sql}) THEN false END)"
    )


def _arithmetic(at: Position, operator: str, left: Value, right: Value) -> Value:
    types = {left.type, right.type}
    if "null" in types:
        return NULL
    if operator == "+" and "string" in types and types <= {"string", "integer", "float"}:
        return Value(f"({left.sql}::VARCHAR || {right.sql}::VARCHAR)", "string")
    if operator == "+" and (left.is_list or right.is_list):
        left, right = (side if side.is_list else Value(f"[{side.sql}]", LIST + side.type) for side in (left, right))
        return Value(f"({left.sql} || {right.sql})", common_type(at, (left.type, right.type)))
    if not types <= set(NUMBERS):
        raise CypherError(at, f"{left.type} {operator} {right.type} is not supported; convert one side")
    if operator == "^":
        return Value(f"pow({left.sql}, {right.sql})", "float")
    result = "float" if "float" in types else common_type(at, types)
    if operator not in "/%" or result == "float":
        return Value(f"({left.sql} {operator} {right.sql})", result)
    if result == "number":
        raise CypherError(at, "dividing a mix of integers and floats is not supported; use toFloat()")
    divisor = f"CASE WHEN {right.sql} = 0 THEN {fail('division by zero')} ELSE {right.sql} END"
    return Value(f"({left.sql} {'//' if operator == '/' else operator} {divisor})", result)
