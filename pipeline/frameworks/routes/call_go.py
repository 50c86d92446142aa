"""net/http, Gin, Echo, chi and gorilla/mux."""

from pipeline.frameworks.routes.call_tables import VERBS, Callback, Endpoint, Framework, Group, Maker, Mount

_GIN = r"github\.com/gin-gonic/gin\."
_ECHO = r"github\.com/labstack/echo(/v\d+)?\."
_CHI = r"github\.com/go-chi/chi(/v\d+)?\."
_GORILLA = r"github\.com/gorilla/mux\."

FRAMEWORKS = (
    Framework(
        "net/http",
        "net/http",
        r"net/http(\.ServeMux|\.DefaultServeMux)?",  # the package's own functions serve its default mux
        (Maker(r"net/http\.NewServeMux"),),
        (Mount("Handle", "1", through_wrappers=True), Endpoint("Handle HandleFunc", default="ANY")),
        has_methods=True,
    ),
    Framework(
        "gin",
        "github.com/gin-gonic/gin",
        rf"{_GIN}(Engine|RouterGroup|IRouter|IRoutes)",
        (Maker(rf"{_GIN}(New|Default)"),),
        (
            Endpoint(VERBS.upper()),
            Endpoint("Any", default="ANY"),
            Endpoint("Handle Match", "1", methods="0", default="ANY"),
            Group("Group"),
        ),
        chains="*",
    ),
    Framework(
        "echo",
        "github.com/labstack/echo",
        rf"{_ECHO}(Echo|Group)",
        (Maker(rf"{_ECHO}New"),),
        (
            Endpoint(VERBS.upper(), handler="1"),
            Endpoint("Any", handler="1", default="ANY"),
            Endpoint("Add Match", "1", "2", methods="0", default="ANY"),
            Group("Group"),
        ),
        chains="Host",
    ),
    Framework(
        "chi",
        "github.com/go-chi/chi",
        rf"{_CHI}(Router|Mux)",
        (Maker(rf"{_CHI}(NewRouter|NewMux)"),),
        (
            Endpoint(VERBS.title()),
            Endpoint("Handle HandleFunc", default="ANY"),
            Endpoint("Method MethodFunc", "1", methods="0", default="ANY"),
            Callback("Route", "1", "0"),
            Callback("Group", "0"),
            Group("Route"),
            Mount("Mount", "1", "0", through_wrappers=True),
        ),
        chains="With Group",
        has_methods=True,
    ),
    Framework(
        "gorilla",
        "github.com/gorilla/mux",
        rf"{_GORILLA}Router",
        (Maker(rf"{_GORILLA}NewRouter"),),
        (
            Endpoint("Handle HandleFunc", default="ANY"),
            Endpoint("Handler HandlerFunc", "", default="ANY"),
            Group("PathPrefix Path"),
        ),
        chains="*",
        limiter="Methods",
    ),
)
