"""The interfaces whose methods ASP.NET and its usual companions call, and the classes that they find by scanning."""

from pipeline.dataflow.code import Site
from pipeline.frameworks.machinery.conventions import CalledMembers, Registered, subclasses_of
from pipeline.frameworks.machinery.framework import Declaration, Scan
from pipeline.frameworks.machinery.types import is_test_code, own_classes

_VALIDATOR = r"(.*\.)?AbstractValidator"
_CALLED = {
    r"I(Async)?(AlwaysRun)?(Action|Result|Exception|Authorization|Resource|Page)Filter": r"On[A-Z]\w+",
    r"IMiddleware|IEndpointFilter|ViewComponent": "Invoke(Async)?",
    r"IExceptionHandler|IAuthorizationHandler|IAuthorizationMiddlewareResultHandler": "(Try)?HandleAsync",
    r"IHosted(Lifecycle)?Service": r"(Start|Stop)\w*Async",
    r"IHealthCheck": "CheckHealthAsync",
    r"IModelBinder(Provider)?": "BindModelAsync|GetBinder",
    r"I\w+ModelConvention|I(Schema|Operation|Document|Parameter)Filter": "Apply",
    r"I(Post)?Configure(Named)?Options|IValidateOptions|IStartupFilter": "(Post)?Configure|Validate",
    r"IOpenApi\w+Transformer": "TransformAsync",
    r"IValidatableObject": "Validate",
    r"IClaimsTransformation|IOutboundParameterTransformer|IRouteConstraint": r"Transform\w+|Match",
    r"I(Member)?ValueResolver|I(Type|Value)Converter": "Resolve|Convert",
}

DECLARATIONS: tuple[Declaration, ...] = (
    *(CalledMembers(rf"(.*\.)?({bases})", members) for bases, members in _CALLED.items()),
    CalledMembers(r"(.*\.)?IHostingStartup", "Configure", loads_class=True),
    CalledMembers(r"(.*\.)?(ViewComponent|TagHelper)", "(Invoke|Process)(Async)?", loads_class=True),
    CalledMembers(r"(AutoMapper\.)?Profile", "", loads_class=True),
    CalledMembers(r"(Microsoft\.AspNetCore\.SignalR\.)?Hub", r"[A-Z]\w*", "event"),
    CalledMembers(r"(MassTransit\.)?IConsumer|(Quartz\.)?IJob", "Consume|Execute", "event", loads_class=True),
    Registered(r"(.*\.)?(JSInvokable|Function(Name)?)(Attribute)?", "event"),
)


def link_validators(scan: Scan) -> None:
    """FluentValidation finds a validator by the type that it checks, so that type `runs` it."""
    for cls in subclasses_of(scan, _VALIDATOR):
        scan.findings.entry_point(cls, "validator")
        bases = scan.code.evaluator.ancestry.bases_outside(cls)
        for checked in own_classes(*bases)[:1] if not is_test_code(scan.code, cls) else ():
            scan.findings.runs(checked, cls, Site.of(cls))
