"""ASP.NET's minimal APIs."""

from pipeline.frameworks.routes.call_tables import Callback, Endpoint, Framework, Group

FRAMEWORKS = (
    Framework(
        "aspnet",
        "Microsoft.AspNetCore RouteGroupBuilder",
        r"(Microsoft\.AspNetCore\.\w+\.)?(WebApplication|IEndpointRouteBuilder|RouteGroupBuilder|IApplicationBuilder)",
        rows=(
            Endpoint("MapGet MapPost MapPut MapPatch MapDelete", "pattern 0", "handler -1"),
            Endpoint("MapMethods", "pattern 0", "handler -1", methods="httpMethods 1", default="ANY"),
            Group("MapGroup", "prefix 0"),
            Callback("UseEndpoints", "0"),
        ),
        chains="*",
    ),
)
