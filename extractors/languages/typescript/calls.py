"""Reads TypeScript's calls and `new` expressions, including calls that import, inherit or bind."""

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.languages.typescript.assignments import assign_to_prototype, inherit
from extractors.languages.typescript.functions import name_callback
from extractors.languages.typescript.modules import imported_module
from extractors.languages.typescript.narrowing import note_guard
from extractors.languages.typescript.syntax import last_name
from extractors.languages.typescript.walker import TypeScriptWalker

_GRAPHQL_TAGS = ("gql", "graphql")
_MIDDLEWARE = ("devtools", "persist", "immer", "subscribeWithSelector", "temporal")  # of Zustand's stores
_TEST_LOADERS = ("requireActual", "importActual", "proxyquire", "rewire", "esmock")  # each loads the real module
_MAX_DOCUMENT = 50_000  # characters


def on_call_expression(walker: TypeScriptWalker, node: Node) -> int:
    function, given = node.child(0), node.child_by_field_name("arguments")
    assert function is not None
    if function.type == "await_expression":  # the grammar reads `await f<T>()` as `(await f)<T>()`
        return walker.awaited(_read_call(walker, node, walker.first_part(function) or function, given))
    return _read_call(walker, node, function, given)


def on_new_expression(walker: TypeScriptWalker, node: Node) -> int:
    made = node.child_by_field_name("constructor")
    if made is None:
        return walker.descend(node)
    return _read_call(walker, node, made, node.child_by_field_name("arguments"))


def _read_call(walker: TypeScriptWalker, node: Node, function: Node, given: Node | None) -> int:
    """Read a call of `function` with the arguments in `given`."""
    while (kind := function.type) == "non_null_expression":
        function = walker.first_part(function) or node
    owner, method = UNKNOWN, ""  # for `owner.method()`
    if kind == "member_expression":
        site = function.child_by_field_name("property") or function
        owner = walker.visit(function.child(0))
        name = method = walker.text(site)
        if method in _TEST_LOADERS and (module := imported_module(walker, walker.first_part(given), "require")):
            return walker.add(ex.Sequence("Promise", (module,))) if method.startswith("import") else module
        callee = walker.add(ex.ClassOf(owner) if method == "constructor" else ex.Member(owner, method))
    elif kind in ("identifier", "import"):
        site, name = function, walker.text(function)
        if name in ("require", "import") and (module := imported_module(walker, walker.first_part(given), name)):
            return module if name == "require" else walker.add(ex.Sequence("Promise", (module,)))
        if name in _TEST_LOADERS and (module := imported_module(walker, walker.first_part(given), "require")):
            walker.visit_parts(given)
            return module
        callee = walker.locals[name] if name in walker.locals else walker.name(name, Space.CALLED)
    else:
        site, callee = last_name(walker, function), walker.visit(function)
        name = walker.text(site)
    if name == "useCallback":
        name_callback(walker, node, walker.first_part(given))
    is_assign = method == "assign" and walker.text(function) == "Object.assign"
    if is_assign and (filled := assign_to_prototype(walker, walker.parts(given))):
        return filled
    arguments = walker.visit_parts(given) if given is None or given.type == "arguments" else (walker.visit(given),)
    if name in _GRAPHQL_TAGS and len(arguments) == 1 and given is not None:
        arguments = (_graphql_document(walker, given) or arguments[0],)
    if method in ("call", "apply"):
        callee = walker.add(ex.First((callee, owner)))
    types = walker.visit_parts(node.child_by_field_name("type_arguments"))
    if type(walker.expressions[callee]) is ex.Defined and site.type not in ("identifier", "property_identifier"):
        return walker.call(callee, site, arguments, (), types, None)  # an immediately invoked function
    call = walker.call(callee, site, arguments, (), types)
    if arguments and (types or _has_type_arguments(walker, callee)):
        _expect_through_middleware(walker, call, arguments[0])
    note_guard(walker, node, function, name, call)
    if method in ("values", "entries") and len(arguments) == 1 and walker.text(function.child(0)) == "Object":
        item = walker.any_member(arguments[0])
        item = walker.add(ex.Tuple((walker.literal("String"), item))) if method == "entries" else item
        return walker.add(ex.Sequence("Array", (item,)))
    if method in ("inherits", "setPrototypeOf") and len(arguments) == 2:
        inherit(walker, *walker.parts(given))
    return walker.add(ex.First((call, owner))) if method == "bind" else call


def _has_type_arguments(walker: TypeScriptWalker, value: int) -> bool:
    return type(call := walker.expressions[value]) is ex.Call and bool(call.type_arguments)


def _expect_through_middleware(walker: TypeScriptWalker, call: int, given: int) -> None:
    """In `create<State>()(persist((set) => ...))`, the callback has the type that `create` expects."""
    inner = written = walker.expressions[given]
    while type(inner) is ex.Call and inner.arguments and ex.name_of(walker.expressions[inner.callee]) in _MIDDLEWARE:
        inner = walker.expressions[inner.arguments[0]]
    if inner is not written and type(inner) is ex.Defined and walker.definitions[inner.definition].kind == "lambda":
        walker.definitions[inner.definition].expected = walker.add(ex.Expected(call, 0))


def _graphql_document(walker: TypeScriptWalker, given: Node) -> int:
    """A template's text without the fragments that are put in. It may be longer than other literals."""
    template = walker.first_part(given) if given.type == "arguments" else given
    if template is None or template.type != "template_string":
        return UNKNOWN
    text = "".join(walker.text(part) for part in template.named_children if part.type != "template_substitution")
    return walker.add(ex.Literal("String", text)) if len(text) <= _MAX_DOCUMENT else UNKNOWN
