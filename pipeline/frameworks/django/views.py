"""Tells which HTTP methods a view of Django or REST framework answers, and with which handlers."""

from collections.abc import Iterator
from typing import NamedTuple

from extractors import expressions as ex
from extractors.expressions import Space
from extractors.facts import FUNCTION_KINDS
from pipeline.dataflow.budget import BUDGET
from pipeline.dataflow.engine import Dataflow
from pipeline.dataflow.terms import Term, decorators_of
from pipeline.frameworks.machinery.route_table import ANY, HTTP_METHODS
from pipeline.frameworks.machinery.routers.handlers import Operation
from pipeline.resolve.program import Symbol
from pipeline.resolve.values import External, Found, Instance

_PACKAGES = ("django.", "rest_framework")
_LIST_ACTIONS = {"list": "get", "create": "post"}
_ACTIONS = _LIST_ACTIONS | {"retrieve": "get", "update": "put", "partial_update": "patch", "destroy": "delete"}
_ABILITIES = {
    "List": "list",
    "Create": "create",
    "Retrieve": "retrieve",
    "Update": "update partial_update",
    "Destroy": "destroy",
}
# The HTTP methods or actions that each of the libraries' own views supplies.
_SUPPLIED = {
    name: supplied.split()
    for supplied, names in {
        "get": """TemplateView RedirectView ListView DetailView BaseListView BaseDetailView ArchiveIndexView
            YearArchiveView MonthArchiveView WeekArchiveView DayArchiveView TodayArchiveView DateDetailView
            PasswordChangeDoneView PasswordResetDoneView PasswordResetCompleteView JavaScriptCatalog""",
        "get post": """FormView CreateView UpdateView ProcessFormView BaseFormView BaseCreateView BaseUpdateView
            LoginView PasswordChangeView PasswordResetView PasswordResetConfirmView""",
        "get post delete": "DeleteView BaseDeleteView",
        "post": """LogoutView ObtainAuthToken obtain_auth_token TokenObtainPairView TokenRefreshView TokenVerifyView
            TokenBlacklistView obtain_jwt_token refresh_jwt_token verify_jwt_token""",
        "list retrieve": "ReadOnlyModelViewSet",
        " ".join(_ACTIONS): "ModelViewSet",
    }.items()
    for name in names.split()
}
_RESTRICTIONS = {"require_GET": ["get"], "require_POST": ["post"], "require_safe": ["get", "head"], "api_view": ["get"]}
_LISTING = ("api_view", "require_http_methods")


class Action(NamedTuple):
    method: str
    is_detail: bool
    path: str
    handler: Symbol
    name: str = ""  # the end of its route's name


class Views:
    def __init__(self, flow: Dataflow) -> None:
        self.flow, self.evaluator = flow, flow.evaluator

    def library_name(self, term: Term) -> str:
        """The simple name of the function or class of Django or REST framework that a term is or calls, if any."""
        return next(
            (name.rpartition(".")[2] for name in self.flow.callee_names(term) if name.startswith(_PACKAGES)), ""
        )

    def operations(self, view: Term, depth: int = 0) -> list[Operation]:
        """The HTTP methods that a view answers, each with its handler."""
        if view.is_call:
            owner = view.receiver()
            if owner and view.method_name() == "as_view":
                return self._of_class(owner, view.argument(0, "actions"))
            for inner in view.arguments()[:1] if depth < BUDGET.wrappers else ():  # as in `login_required(view)`
                found, allowed = self.operations(inner, depth + 1), self._allowed(view.callee())
                if found != [(ANY, None)]:
                    return [(one, handler) for method, handler in found for one in _narrowed(method, allowed)]
        elif depth < BUDGET.wrappers and type(denoted := self.evaluator.denote(view.unit, view.id)) is Found:
            symbol = denoted.symbols[0]
            if symbol.kind not in FUNCTION_KINDS and symbol.definition.values:
                return self.operations(Term(symbol.unit, symbol.definition.values[-1]), depth + 1)
        for function in self.flow.functions(view)[:1]:
            marks = decorators_of(function)
            return [(method, function) for method in next(filter(None, map(self._allowed, marks)), [ANY])]
        made = self.evaluator.value(view.unit, view.id)
        if type(made) is Instance and not made.cls.unit.is_stub:  # an object that is called, such as a feed
            return [(ANY, made.cls)]
        return [(method, None) for method in _SUPPLIED.get(self.library_name(view), [ANY])]

    def around(self, view: Term) -> Iterator[Symbol]:
        """What runs with a view besides its handler: its class, and the repository's decorators that wrap it here."""
        term: Term | None = view
        while term and term.is_call:
            if term.method_name() == "as_view":
                yield from self.flow.functions(term.receiver())[:1]
                return
            yield from self.flow.own_callees(term)
            term = term.argument(0)

    def _allowed(self, decorator: Term) -> list[str]:
        """The methods that a decorator such as `require_POST` restricts a view to."""
        name = self.library_name(decorator)
        listed = decorator.argument(0, "http_method_names", "request_method_list") if name in _LISTING else None
        return self._texts(listed) or _RESTRICTIONS.get(name, [])

    def _texts(self, listed: Term | None) -> list[str]:
        """The methods in a list, in lower case. They may be strings, or constants such as `HTTPMethod.GET`."""
        items = self.flow.items(listed)
        texts = (text for item in items for text in self.flow.constants(item) or self.flow.external_names(item))
        return [text.rpartition(".")[2].lower() for text in texts]

    def _of_class(self, owner: Term, actions: Term | None) -> list[Operation]:
        cls = next(iter(self.flow.functions(owner)), None)
        if actions:
            named = [(m, self.flow.constants(term)) for m in HTTP_METHODS for term in self.flow.field(actions, m)]
            return [(method, cls and (self._member(cls, name) or cls)) for method, names in named for name in names]
        if cls is None:
            supplied = _supplied(self.library_name(owner))
            return [(_ACTIONS.get(name, name), None) for name in supplied] or [(ANY, None)]
        handlers = {_ACTIONS.get(name, name): self._member(cls, name) or cls for name in self._inherited(cls)}
        handlers |= {method: own for method in HTTP_METHODS if (own := self._member(cls, method))}
        found: list[Operation] = [pair for pair in handlers.items() if self._permits(cls, pair[0])]
        return found or [(ANY, self._member(cls, "dispatch") or cls)]

    def actions(self, cls: Symbol) -> list[Action]:
        """The actions of a view set: the standard ones, then those marked `@action`."""
        inherited = self._inherited(cls)
        standard = [
            Action(method, name not in _LIST_ACTIONS, "", self._member(cls, name) or cls)
            for name, method in _ACTIONS.items()
            if name in inherited or self._member(cls, name)
        ]
        return [action for action in (*standard, *self._extra_actions(cls)) if self._permits(cls, action.method)]

    def _extra_actions(self, cls: Symbol) -> Iterator[Action]:
        owners = [found.cls for found in self.evaluator.ancestry.ancestors(cls) if type(found) is Instance]
        names = dict.fromkeys(name for owner in owners if not owner.unit.is_stub for name in owner.names or ())
        methods = [method for name in names if (method := self._member(cls, name))]
        marks = [(method, mark) for method in methods for mark in decorators_of(method)]
        extra: dict[str, Action] = {}
        for method, mark in marks:
            if (kind := self.library_name(mark)) in ("action", "detail_route", "list_route"):
                is_detail = kind == "detail_route" or self.flow.constants(mark.argument(1, "detail")) == ["true"]
                paths = self.flow.constants(mark.argument(2, "url_path")) or [method.definition.name]
                ends = self.flow.constants(mark.argument(3, "url_name")) or [method.definition.name.replace("_", "-")]
                action = extra[method.definition.name] = Action("get", is_detail, paths[0], method, ends[0])
                yield from (action._replace(method=m) for m in self._texts(mark.argument(0, "methods")) or ["get"])
        for method, mark in marks:  # `@password.mapping.delete`
            verb = mark.expression
            mapped = mark.part(verb.owner).owner_of("mapping") if type(verb) is ex.Member else None
            if mapped and type(verb) is ex.Member and (named := ex.name_of(mapped.expression)) in extra:
                yield extra[named]._replace(method=verb.name, handler=method)

    def setting(self, cls: Symbol, name: str) -> Term | None:
        field = self._member(cls, name)
        return Term(field.unit, field.definition.values[-1]) if field and field.definition.values else None

    def _permits(self, cls: Symbol, method: str) -> bool:
        allowed = self._texts(self.setting(cls, "http_method_names"))
        return not allowed or method in allowed

    def _member(self, cls: Symbol, name: str) -> Symbol | None:
        return self.flow.member(cls, name, Space.VALUE)

    def _inherited(self, cls: Symbol) -> list[str]:
        bases = [base.name for base in self.evaluator.ancestry.bases_outside(cls) if type(base) is External]
        return [name for base in bases if base.startswith(_PACKAGES) for name in _supplied(base.rpartition(".")[2])]


def _supplied(view: str) -> list[str]:
    """What a library's view supplies. REST framework's are named after their actions, as `ListCreateAPIView` is."""
    if view.endswith(("APIView", "ModelMixin")):
        return [action for word, actions in _ABILITIES.items() if word in view for action in actions.split()]
    return _SUPPLIED.get(view, [])


def _narrowed(method: str, allowed: list[str]) -> list[str]:
    return allowed if allowed and method == ANY else [method]
