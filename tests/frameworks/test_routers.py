"""One repository with an application in each framework. A line that declares routes says them after `=>`."""

import re

import pytest

from tests.workspace import Workspace

FILES = {
    "with_flask/shop/views.py": """
        from flask import Blueprint
        from flask.views import MethodView
        from flask_restful import Api, Resource
        shop = Blueprint("shop", __name__, url_prefix="/replaced")
        carts = Blueprint("carts", __name__, url_prefix="/carts")
        shop.register_blueprint(carts)

        @carts.route("/<int:id>", methods=("GET", "PUT"))  # => GET /shop/carts/{id} cart; PUT /shop/carts/{id} cart
        def cart(id): ...

        class Items(MethodView):
            def get(self): ...
            def post(self): ...

        shop.add_url_rule("/items", view_func=Items.as_view("items"))  # => GET /shop/items get; POST /shop/items post

        class Tags(Resource):
            def delete(self): ...

        api = Api(shop, prefix="/v1")
        api.add_resource(Tags, "/tags")  # => DELETE /shop/v1/tags delete
    """,
    "with_flask/shop/__init__.py": """
        from flask import Flask
        from . import views

        def health(): ...

        def register(app):
            app.register_blueprint(views.shop, url_prefix="/shop")
            app.add_url_rule("/health", "health", health)  # => GET /health health

        def create_app():
            app = Flask(__name__)
            register(app)
            @app.post("/login")  # => POST /login login
            def login(): ...
            app.test_client().get("/no")
            return app
    """,
    "with_fastapi/main.py": """
        from fastapi import APIRouter, FastAPI
        from pydantic_settings import BaseSettings

        class Settings(BaseSettings):
            api: str = "/api"

        def make(prefix):
            router: APIRouter = APIRouter(prefix=prefix)
            @router.get("/ping")  # => GET /api/a/ping ping; GET /api/b/ping ping
            def ping(): ...
            return router

        app, settings = FastAPI(), Settings()
        a, b = make("/a"), make("/b")

        @a.delete(path="/{id:path}")  # => DELETE /api/a/{id} remove
        def remove(): ...

        for router in (a, b):
            app.include_router(router, prefix=settings.api)

        class Cache:
            def get(self, key): ...

        @Cache().get("/no")
        def cached(): ...
    """,
    "with_fastapi/tests/test_main.py": """
        from fastapi import FastAPI
        from main import a
        FastAPI().include_router(a, prefix="/only-in-tests")
    """,
    "express/users.js": """
        const router = require("express").Router();
        const wrap = (f) => (req, res) => f(req, res);
        const controller = require("./controller");
        function show() {}
        router.get(["/:id", "/by/:id"], wrap(show)); // => GET /v1/users/{id} show; GET /v1/users/by/{id} show
        router.route("/all")
          .get(wrap(show), controller.list) // => GET /v1/users/all list
          .post(() => {}); // => POST /v1/users/all
        module.exports = router;
    """,
    "express/controller.js": """
        const catchAsync = (f) => (req, res) => f(req, res);
        const list = catchAsync(async () => {});
        module.exports = { list };
    """,
    "express/plain.js": """
        module.exports = function (app) {
          app.all("/any", () => {}); // => ANY /any
        };
    """,
    "express/app.js": """
        const express = require("express");
        const app = express(), v1 = express.Router(), books = express.Router();
        books.put("/:isbn", () => {}); // => PUT /v1/books/{isbn}
        [{ path: "/users", route: require("./users") }, { path: "/books", route: books }].forEach((each) => {
          v1.use(each.path, each.route);
        });
        app.use(process.env.BASE || "/v1", express.json(), v1);
        require("./plain")(app);
        app.get("port");
        new Map().get("/no", () => {});
        function add(path, handler) {
          app.post(path, handler); // => POST /added added
        }
        function added() {}
        add("/added", added);
        app.get(unknown(), added);
    """,
    "express/classes.ts": """
        import express, { Router } from "express";
        interface Routes { router: Router }
        class Orders implements Routes {
          path = "/orders";
          router = Router();
          constructor() {
            this.router.get(`${this.path}/:id`, this.show); // => GET /c/orders/{id} show
            this.router.put(this.path, this.save.bind(this)); // => PUT /c/orders save
          }
          show = async () => {};
          save() {}
        }
        class App {
          app: express.Application;
          constructor(routes: Routes[]) {
            this.app = express();
            this.mount(routes);
          }
          mount(routes: Routes[]) {
            for (const route of routes) this.app.use("/c", route.router);
          }
        }
        new App([new Orders()]);
        function typed(): Router {
          const outer: Router = Router(), inner: Router = Router();
          inner.get("/b", () => {}); // => GET /t/a/b
          return outer.use("/a", inner);
        }
        express().use("/t", typed());
    """,
    "with_fastapi/own.py": """
        import fastapi

        class Router(fastapi.APIRouter): ...

        app, cats, dogs = fastapi.FastAPI(), Router(prefix="/cats"), Router(prefix="/dogs")
        app.include_router(dogs, prefix="/v2")

        @cats.get("")  # => GET /cats pets
        @dogs.get("/")  # => GET /v2/dogs/ pets
        def pets(): ...

        def serve(endpoint):
            app.add_api_route("/given", endpoint, methods=["PUT"])  # => PUT /given pets

        serve(pets)
    """,
    "fastify/app.ts": """
        import Fastify from "fastify";
        import autoload from "@fastify/autoload";
        import fp from "fastify-plugin";
        import path from "node:path";
        import pets from "./pets";
        const app = Fastify();
        app.register(async (api) => {
          api.register(pets, { prefix: "/pets" });
          api.register(import("./toys"), { prefix: "/toys" });
        }, { prefix: "/f" });
        app.register(fp(async (same, options) => {
          same.get(options.base + "/shared", async () => {}); // => GET /b/shared
        }), { prefix: "/ignored", base: "/b" });
        app.register(autoload, { dir: path.join(__dirname, "routes"), options: { prefix: "/auto" } });
    """,
    "fastify/pets.ts": """
        function save() {}
        export default async function (app) {
          app.route({ method: ["PUT"], url: "/:id", handler: save }); // => PUT /f/pets/{id} save
          app.post("/new", { schema: {}, handler: save }); // => POST /f/pets/new save
        }
    """,
    "fastify/toys.ts": """
        export default async (app) => {
          app.get("/all", { schema: {} }, async () => {}); // => GET /f/toys/all
        };
    """,
    "fastify/routes/owners/_id/index.js": """
        module.exports = async function (fastify) {
          fastify.get("/name", async () => {}); // => GET /auto/owners/{id}/name
        };
    """,
    "hono/app.ts": """
        import { Hono } from "hono";
        function create() { return new Hono<{}>(); }
        const posts = create().basePath("/posts"), app = create();
        posts
          .get("/:id{[0-9]+}", (c) => c) // => GET /h/posts/{id}
          .delete((c) => c); // => DELETE /h/posts/{id}
        app.on("PURGE", "/cache", (c) => c); // => PURGE /cache
        app.route("/h", posts);
    """,
    "spellings/app.py": """
        from fastapi import APIRouter
        jobs = APIRouter(prefix="/jobs")
        @jobs.post("/{name}:cancel")  # => POST /jobs/{name}:cancel act
        @jobs.post(":purge")  # => POST /jobs:purge act
        def act(): ...

        from flask import Blueprint, Flask
        own = Blueprint("own", __name__, url_prefix="/own")
        own.add_url_rule("/a", view_func=act)  # => GET /own/a act
        Flask(__name__).register_blueprint(own, url_prefix=None)
    """,
    "spellings/app.js": """
        const { Hono } = require("hono");
        const app = require("express")(), books = new Hono();
        app.get("/v:major/docs{/:page}", () => {}); // => GET /v{major}/docs/{page}
        app.get(`/${unknown.tenant}/file{s}`, () => {}); // => GET /{tenant}/files
        app.post("/jobs/:id\\\\:cancel", () => {}); // => POST /jobs/{id}:cancel
        books.get("/", (c) => c); // => GET /books
        books.get("/:year{[0-9]{4}}/", (c) => c); // => GET /books/{year}/
        new Hono().route("/books", books);
    """,
    "go/spellings.go": """
        package main
        import ("net/http"; "github.com/gin-gonic/gin"; "github.com/go-chi/chi/v5")
        func spellings(s *server) {
            gin.New().GET("v1.0/items", s.list) // => GET /v1.0/items list
            http.HandleFunc("localhost/local", item) // => ANY /local item
            whole, stripped, r := http.NewServeMux(), http.NewServeMux(), chi.NewRouter()
            whole.HandleFunc("/whole/a", item) // => ANY /whole/a item
            stripped.HandleFunc("/a", item) // => ANY /stripped/a item
            r.Mount("/whole", whole)
            r.Mount("/stripped", http.StripPrefix("/stripped", stripped))
        }
    """,
    "go/go.mod": "module example.test/shop\n",
    "go/mux.go": """
        package main
        import "net/http"
        type files struct{}
        func (files) ServeHTTP(w http.ResponseWriter, r *http.Request) {}
        func item(w http.ResponseWriter, r *http.Request) {}
        func logged(next http.Handler) http.Handler { return http.HandlerFunc(next.ServeHTTP) }
        type route struct { pattern string; handler http.HandlerFunc }
        func mux() {
            api, root := http.NewServeMux(), http.NewServeMux()
            api.HandleFunc("GET /items/{rest...}", item) // => GET /api/items/{rest} item
            api.Handle("POST example.test/items/{$}", logged(http.HandlerFunc(item))) // => POST /api/items/ item
            root.Handle("/api/", logged(http.StripPrefix("/api", api)))
            http.Handle("/files", files{}) // => ANY /files ServeHTTP
            for _, r := range []route{{pattern: "PUT /listed", handler: item}} {
                root.HandleFunc(r.pattern, r.handler) // => PUT /listed item
            }
        }
    """,
    "go/gin.go": """
        package main
        import ("net/http"; "github.com/gin-gonic/gin")
        type server struct { group *gin.RouterGroup }
        func (s *server) list(c *gin.Context) {}
        func (s *server) routes() {
            s.group.Handle(http.MethodPut, "/*rest", s.list) // => PUT /gin/stored/{rest} list
        }
        func versioned(r gin.IRouter, version string, s *server) {
            r.Group(version).Use(nil).GET("/a", nil, s.list) // => GET /gin/v1/a list; GET /gin/v2/a list
        }
        func engine() {
            var g *gin.RouterGroup = gin.Default().Group("/gin")
            s := &server{group: g.Group("/stored")}
            versioned(g, "/v1", s)
            versioned(g, "/v2", s)
        }
    """,
    "go/echo.go": """
        package main
        import "github.com/labstack/echo/v4"
        func user(c echo.Context) error { return nil }
        func guard(next echo.HandlerFunc) echo.HandlerFunc { return next }
        func users(g *echo.Group) {
            g.GET("/:id", user, guard) // => GET /echo/{id} user
        }
        func serve() { users(echo.New().Group("/echo", guard)) }
    """,
    "go/chi.go": """
        package main
        import ("net/http"; "github.com/go-chi/chi/v5")
        func report() http.HandlerFunc { return func(w http.ResponseWriter, r *http.Request) {} }
        func admin() http.Handler {
            r := chi.NewRouter()
            r.Get("/report", report()) // => GET /chi/admin/report report
            return logged(r)
        }
        func root() {
            r := chi.NewRouter()
            r.Route("/chi", func(r chi.Router) {
                r.Mount("/admin", admin())
                r.Group(func(r chi.Router) {
                    r.With(logged).Post("/{id:[0-9]+}", item) // => POST /chi/{id} item
                })
            })
        }
    """,
    "go/gorilla.go": """
        package main
        import ("net/http"; gm "github.com/gorilla/mux")
        func gorilla() {
            r := gm.NewRouter().StrictSlash(true)
            r.HandleFunc("/go/any", item) // => ANY /go/any item
            r.HandleFunc("/go/{id:[0-9]+}", item).Name("one").Methods("GET") // => GET /go/{id} item
            api := r.PathPrefix("/go/api").Subrouter()
            api.Handle("/a", report()).Methods(http.MethodPut, "POST") // => PUT /go/api/a report; POST /go/api/a report
            api.Methods("DELETE").Path("/b").HandlerFunc(item) // => DELETE /go/api/b item
            reads := api.Methods("GET").Subrouter()
            reads.HandleFunc("/c", item) // => GET /go/api/c item
        }
    """,
    "axum/Cargo.toml": '[package]\nname = "a"\n[dependencies]\naxum = "0.8"\n',
    "axum/src/main.rs": """
        use axum::{routing::{self, get}, Router};
        async fn show() {}
        async fn save() {}
        fn users() -> Router {
            Router::new().route("/{id}", get(show).put(save)) // => GET /ax/{id} show; PUT /ax/{id} save
        }
        fn more(router: Router) -> Router {
            router.route("/more", routing::any(|| async {})) // => ANY /more
        }
        fn main() {
            let api: Router<()> = Router::new().merge(users()).layer(());
            more(Router::new().nest("/ax", api));
        }
    """,
    "actix/Cargo.toml": '[package]\nname = "b"\n[dependencies]\nactix-web = "4"\n',
    "actix/src/main.rs": """
        use actix_web::{get, route, web, App, HttpServer};
        #[get("/{id}")] // => GET /ac/{id} show
        async fn show() {}
        #[route("/both", method = "PUT")] // => PUT /ac/both both
        async fn both() {}
        async fn save() {}
        fn config(cfg: &mut web::ServiceConfig) {
            cfg.service(show).service(both)
                .route("/direct", web::post().to(save)) // => POST /ac/direct save
                .service(web::resource("/r").route(web::delete().to(save))); // => DELETE /ac/r save
        }
        fn main() {
            HttpServer::new(|| App::new().service(web::scope("/ac").configure(config)));
        }
    """,
    "rocket/Cargo.toml": '[package]\nname = "c"\n[dependencies]\nrocket = "0.5"\n',
    "rocket/src/main.rs": """
        #[macro_use] extern crate rocket;
        mod pages {
            #[rocket::get("/<name>/<rest..>?<page>")] // => GET /ro/{name}/{rest} page
            pub fn page() {}
        }
        #[post("/new", data = "<form>")] // => POST /ro/new create
        fn create() {}
        fn main() {
            rocket::build().mount("/ro", routes![pages::page, create]);
        }
    """,
    "dotnet/Shop.csproj": '<Project Sdk="Microsoft.NET.Sdk.Web"><PropertyGroup>'
    "<ImplicitUsings>enable</ImplicitUsings></PropertyGroup></Project>",
    "dotnet/Program.cs": """
        var app = WebApplication.CreateBuilder(args).Build();
        app.MapGet("/net", () => "ok"); // => GET /net
        app.MapGroup("/net").WithTags("x").MapTodos();
        app.MapMethods("/m", new[] { "HEAD" }, () => "ok"); // => HEAD /m
    """,
    "dotnet/Todos.cs": """
        public static class Todos {
            public static RouteGroupBuilder MapTodos(this RouteGroupBuilder api) {
                RouteGroupBuilder group = api.MapGroup("todos");
                group.MapPut("/{id:int}", Save).RequireAuthorization(); // => PUT /net/todos/{id} Save
                return group;
            }
            static void Save(int id) {}
        }
    """,
}


@pytest.fixture(scope="module")
def indexed(tmp_path_factory):
    space = Workspace(tmp_path_factory.mktemp("routers"))
    space.index(FILES, "--skip-blame")
    return space


@pytest.mark.parametrize("folder", sorted({path.partition("/")[0] for path in FILES}))
def test_routes_are_those_noted(indexed, folder):
    noted = {
        (path, line, route)
        for path, text in FILES.items()
        for line, written in enumerate(text.splitlines(), 1)
        for routes in re.findall(r"(?:#|//) => (.*)", written)
        for route in routes.split("; ")
        if path.startswith(f"{folder}/")
    }
    query = f"SELECT path, line, concat_ws(' ', method, url, handler_name) FROM routes WHERE path LIKE '{folder}/%'"
    assert set(indexed.sql(query)) == noted


def test_a_path_that_does_not_fold_is_accounted_for(indexed):
    query = "SELECT path, reason FROM unresolved WHERE name = 'route' AND edge_type = 'handles_route'"
    assert indexed.sql(query) == [("express/app.js", "dynamic_value")]
