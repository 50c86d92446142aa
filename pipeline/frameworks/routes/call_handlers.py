"""What is passed as a handler in; the functions that answer requests, and for which methods, out."""

from extractors import expressions as ex
from extractors.expressions import Space
from extractors.facts import CLASS_KINDS, FUNCTION_KINDS, Flag
from pipeline.frameworks.routes.call_arguments import MAX_DEPTH, Arguments, called_name
from pipeline.frameworks.routes.call_tables import VERBS
from pipeline.frameworks.routes.routers import ANY
from pipeline.frameworks.tracing import Term
from pipeline.resolve.program import Symbol
from pipeline.resolve.values import Found, Instance, type_name

MAX_CHAIN = 40
_OF_RECEIVER = ("as_view", "bind", "layer", "with_state")  # methods that make a handler of what they are called on


class Handlers:
    def __init__(self, arguments: Arguments) -> None:
        self.arguments, self.tracer = arguments, arguments.tracer
        self.evaluator = self.tracer.evaluator

    def function(self, term: Term, depth: int = 0) -> Symbol | None:
        """Middleware stands for the function that it wraps, and a closure for the function that returns it."""
        if depth > MAX_DEPTH:
            return None
        if type(term.expression) is ex.Call:
            return self._of_call(term, depth + 1)
        if isinstance(term.expression, (ex.Sequence, ex.Spread)):
            last = term.expression[2][-1:] if type(term.expression) is ex.Sequence else term.expression[1:]
            return self.function(term.part(last[0]), depth + 1) if last else None
        denoted = self.evaluator.denote(term.unit, term.id)
        named = denoted.symbols[0] if type(denoted) is Found and not denoted.symbols[0].unit.is_stub else None
        if named and named.kind in FUNCTION_KINDS | CLASS_KINDS:
            return named
        if named and _is_hidden(named) and len(values := named.definition.values) == 1:  # as in `{ list }`
            return self.function(Term(named.unit, values[0], term.entered), depth + 1)
        if named and _names_a_result(named):
            return self._server(term) or named
        functions = self.tracer.functions(term)
        origins = [origin for origin in self.tracer.origins(term) if origin != term]
        found = functions[0] if len(functions) == 1 else None
        if not functions:
            found = next(filter(None, (self.function(origin, depth + 1) for origin in origins)), None)
        return self._server(term) or found

    def _of_call(self, call: Term, depth: int) -> Symbol | None:
        if called_name(call) in _OF_RECEIVER and (receiver := call.receiver()):
            return self.function(receiver, depth)
        for argument in reversed(call.arguments()):
            if (found := self.function(argument, depth)) and self._is_handler(argument):
                return found
        if server := self._server(call):
            return server
        targets = self.evaluator.calls.callee(call.unit, call.expression).targets
        own = [target for target in targets if type(target) is Symbol and not target.unit.is_stub]
        return own[0] if len(own) == 1 else None

    def _is_handler(self, argument: Term) -> bool:
        """A string or object that is handed to a handler's factory is not the handler."""
        value = self.evaluator.value(argument.unit, argument.id)
        if type_name(value) == self.evaluator.language.string:
            return False
        return type(value) is not Instance or value.cls.unit.is_stub or value.cls.kind not in ("struct", "class")

    def _server(self, term: Term) -> Symbol | None:
        """Go's handlers may be values with this method."""
        value = self.evaluator.value(term.unit, term.id)
        return self._method(value.cls, "ServeHTTP") if type(value) is Instance else None

    def _method(self, cls: Symbol, name: str) -> Symbol | None:
        found = self.evaluator.members.of(Instance(cls), name, Space.CALLED, cls.unit)
        return found.symbols[0] if type(found) is Found and not found.symbols[0].unit.is_stub else None

    def of_class(self, view: Symbol, allowed: list[str]) -> list[tuple[str, Symbol | None]]:
        """A class-based view answers each HTTP method with the method of that name, or all with one."""
        methods = [(verb.upper(), self._method(view, verb)) for verb in VERBS.split()]
        if any(method for _, method in methods):
            return [(verb, method) for verb, method in methods if method and (verb in allowed or not allowed)]
        listed = self._method(view, "methods")
        terms = [Term(listed.unit, value) for value in listed.definition.values] if listed else []
        dispatch = self._method(view, "dispatch_request") or view
        return [(verb, dispatch) for verb in allowed or self.arguments.methods(terms) or ["GET"]]

    def of_chain(self, term: Term) -> list[tuple[str, Symbol | None]]:
        """Either `get(a).post(b)`, or `get().to(a)`, whose method may be an argument further down."""
        pairs: list[tuple[str, Symbol | None]] = []
        methods: list[str] = []
        target: Term | None = None
        links = self.tracer.origins(term)
        for _, link in zip(range(MAX_CHAIN), links, strict=False):  # grows
            names = [name.rpartition(".")[2] for name in self.tracer.api(link)]
            name, last = (names[0] if names else called_name(link)).removesuffix("_service"), link.argument(-1)
            if name in VERBS.split() and last is None:
                methods.append(name)
            elif last is None:
                pass
            elif name in (*VERBS.split(), "any"):
                pairs.append((name, self.function(last)))
            elif name == "on":
                pairs += [(method, self.function(last)) for method in self.arguments.methods(link.arguments()[:1])]
            elif name in ("method", "guard"):
                methods += self.arguments.methods([last]) or [
                    verb for verb in VERBS.split() if called_name(last) == verb.title()
                ]
            elif name == "to":
                target = last
            links += self.tracer.origins(link.receiver())
        return pairs + [(method, self.function(target)) for method in methods or [ANY] if target]


def _is_hidden(symbol: Symbol) -> bool:
    return bool(symbol.definition.flags & Flag.HIDDEN)


def _names_a_result(variable: Symbol) -> bool:
    """As `list` does in `const list = catchAsync(async () => ...)`."""
    values = (variable.unit.expressions[value] for value in variable.definition.values)
    return not _is_hidden(variable) and any(type(value) is ex.Call for value in values)
