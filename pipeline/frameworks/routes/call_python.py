"""Flask, with its usual API extensions, and FastAPI."""

from pipeline.frameworks.routes.call_tables import VERBS, Endpoint, Framework, Maker, Mount

_FLASK = r"(flask|flask_smorest|apiflask|quart)\.(\w+\.)?"
_RESOURCES = r"flask_(restful|restx|restplus|smorest)\."
_FASTAPI = r"fastapi\.(\w+\.)?(FastAPI|APIRouter)"

FRAMEWORKS = (
    Framework(
        "flask",
        "flask apiflask quart",
        rf"{_FLASK}(Flask|APIFlask|Quart|Blueprint|APIBlueprint)|{_RESOURCES}(Api|Namespace)",
        (
            Maker(rf"{_FLASK}(Flask|APIFlask|Quart|Blueprint|APIBlueprint)", "url_prefix"),
            Maker(rf"{_RESOURCES}Api", "prefix", parent="app 0"),
            Maker(rf"{_RESOURCES}(Namespace|Api\.namespace)", "path name 0"),
        ),
        (
            Endpoint(VERBS, "rule 0", handler=""),
            Endpoint("route", "rule 0:", handler="", methods="methods", default="GET"),
            Endpoint("add_url_rule", "rule 0", "view_func 2", methods="methods", default="GET"),
            Endpoint("add_resource", "1:", "0", methods="methods", default="GET"),
            Mount("register_blueprint", "blueprint 0", "url_prefix", replaces_own=True),
            Mount("add_namespace", "ns 0", "path 1", replaces_own=True),
        ),
    ),
    Framework(
        "fastapi",
        "fastapi",
        _FASTAPI,
        (Maker(_FASTAPI, "prefix"),),
        (
            Endpoint(VERBS, "path 0", handler=""),
            Endpoint("api_route route", "path 0", handler="", methods="methods", default="GET"),
            Endpoint("add_api_route add_route", "path 0", "endpoint route 1", methods="methods", default="GET"),
            Mount("include_router", "router 0", "prefix"),
            Mount("mount", "app 1", "path 0"),
        ),
    ),
)
