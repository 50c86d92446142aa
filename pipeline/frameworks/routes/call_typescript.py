"""Express, Fastify and Hono."""

from pipeline.frameworks.routes.call_tables import VERBS, Callback, Endpoint, Framework, Group, Maker, Mount

_HONO = r"hono(/tiny|/quick)?\.Hono|@hono/zod-openapi\.OpenAPIHono"
_VERBS = (Endpoint(VERBS), Endpoint("all", default="ANY"))

FASTIFY = Framework(
    "fastify",
    "fastify @fastify/",
    r"fastify\.FastifyInstance",
    (Maker(r"fastify(\.[fF]astify)?"),),
    (
        Endpoint(VERBS, handler="-1.handler -1"),
        Endpoint("all", handler="-1.handler -1", default="ANY"),
        Endpoint("route", "0.url 0.path", "0.handler", methods="0.method", default="ANY"),
        Callback("register", "0", "1.prefix"),
    ),
    chains="*",
)

FRAMEWORKS = (
    Framework(
        "express",
        "express",
        r"express(-serve-static-core)?\.(Express|Application|I?Router)",
        (Maker(r"express(\.Router)?|express-promise-router"),),
        (*_VERBS, Group("route", is_path=True), Mount("use", "0:", "0")),
        chains="*",
    ),
    FASTIFY,
    Framework(
        "hono",
        "hono @hono/",
        _HONO,
        (Maker(rf"{_HONO}|hono/factory\.createFactory\(\)\.createApp"),),
        (
            *_VERBS,
            Endpoint("on", "1", methods="0", default="ANY"),
            Endpoint("openapi", "0.path", "1", methods="0.method", default="ANY"),
            Group("basePath"),
            Mount("route", "1", "0"),
        ),
        chains="*",
    ),
)
