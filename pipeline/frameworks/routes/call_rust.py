"""Axum, Actix Web and Rocket."""

from pipeline.frameworks.routes.call_tables import VERBS, Callback, Endpoint, Framework, Maker, Mount

_ATTRIBUTES = f"({VERBS.replace(' ', '|')}|route)"

FRAMEWORKS = (
    Framework(
        "axum",
        "axum",
        r"axum\.(routing\.)?Router",
        (Maker(r"axum\.(routing\.)?Router\.(new|default)"),),
        (Endpoint("route", is_chain=True), Mount("nest nest_service", "1", "0"), Mount("merge", "0")),
        chains="*",
    ),
    Framework(  # before Actix: an attribute of no known crate came by `#[macro_use]`, as Rocket's do
        "rocket",
        "rocket",
        r"rocket\.Rocket",
        (Maker(r"rocket\.(Rocket\.)?(build|custom|ignite)"),),
        (Mount("mount", "1", "0"),),
        chains="*",
        attributes=rf"(rocket\.)?{_ATTRIBUTES}",
        has_queries=True,
    ),
    Framework(
        "actix",
        "actix_web",
        r"actix_web\.(web\.)?(App|Scope|Resource|ServiceConfig)",
        (Maker(r"actix_web\.App\.new"), Maker(r"actix_web\.(web\.(scope|resource)|(Scope|Resource)\.new)", "0")),
        (
            Endpoint("route", "-2", is_chain=True),
            Endpoint(VERBS, path=""),
            Endpoint("to", path="", default="ANY"),
            Mount("service", "0"),
            Callback("configure", "0"),
        ),
        chains="*",
        attributes=rf"(actix_web(_codegen)?\.)?{_ATTRIBUTES}",
    ),
)
