"""Routes that annotations, file names and routing tables declare."""


def served(space, files):
    space.index(files, "--skip-blame")
    rows = space.sql("SELECT concat_ws(' ', method, url, handler_name) FROM routes")
    return sorted(row for (row,) in rows)


def lines(text):
    return sorted(line.strip() for line in text.strip().splitlines())


def test_spring(space):
    imports = "package shop; import org.springframework.web.bind.annotation.*; import java.util.*;\n"
    files = {
        "Paths.java": 'package shop; class Paths { static final String API = "/api"; }',
        "Orders.java": imports
        + """
            import static org.springframework.web.bind.annotation.RequestMethod.PUT;
            @RestController @RequestMapping(Paths.API + "/orders")
            class Orders {
                @GetMapping void list() {}
                @GetMapping({"/{id:[0-9]+}", "/by/{id}"}) void one(int id) {}
                @RequestMapping(path = "x", method = {RequestMethod.POST, PUT}) void save() {}
                @RequestMapping("${ping.path:/ping}") void ping() {}
                void plain() {}
            }""",
        "PetsApi.java": imports + '@RequestMapping("/pets") interface PetsApi { @PostMapping void add(String a); }',
        "Api.java": imports + "@RestController @interface Api {}",
        "Pets.java": "package shop; @Api class Pets implements PetsApi { public void add(String a) {} }",
        "Vets.java": imports
        + """
            @RestController @RequestMapping("/api") class Vets implements VetsApi { public void getVet(int id) {} }
            @RestController class Other { public void getVet(int id) {} }""",
        "api.yml": "{openapi: 3.0.0, info: {}, paths: {'/vets/{id}': {get: {operationId: get_vet}}}}",
        "Client.java": imports + 'interface Client { @GetMapping("/remote") void get(); }',
    }
    assert served(space, files) == lines("""
        GET /api/orders list
        GET /api/orders/{id} one
        GET /api/orders/by/{id} one
        POST /api/orders/x save
        PUT /api/orders/x save
        ANY /api/orders/ping ping
        POST /pets add
        GET /api/vets/{id} getVet
        """)


def test_spring_with_only_generated_mappings(space):
    files = {
        "Vets.java": """
            import org.springframework.web.bind.annotation.RestController;
            @RestController class Vets implements VetsApi { public void getVet(int id) {} }""",
        "api.yml": "{openapi: 3.0.0, info: {}, paths: {'/vets/{id}': {get: {operationId: get_vet}}}}",
    }
    assert served(space, files) == lines("GET /vets/{id} getVet")


def test_aspnet(space):
    source = """
        using System; using Microsoft.AspNetCore.Mvc; using Microsoft.Extensions.Logging;
        [ApiController, Route("api/[controller]")]
        public abstract class Base : ControllerBase { [HttpGet("ping")] public void Ping() {} }
        public class OrdersController : Base {
            const string One = "{id:int}";
            [HttpGet] public void Get() {}
            [HttpGet(One, Name = "one")] public void Get(int id) {}
            [HttpPost, Route("[action]")] public void CancelAsync() {}
            [HttpPut("~/all")] public void All() {}
            [AcceptVerbs("GET", "POST", Route = "both")] public void Both() {}
            [NonAction] public void Not() {}
            private void Hidden() {}
        }
        public class HomeController : Controller {
            [HttpPost] public void Conventional() {}
            [Route("/about")] public void About() {}
        }
        public class Login : Endpoint.With<string> { [HttpPost("login")] public override void Handle() {} }
        public class Plain { [HttpPost("plain")] public void Handle() {} }"""
    assert served(space, {"A.cs": source}) == lines("""
        GET /api/Orders/ping Ping
        GET /api/Orders Get
        GET /api/Orders/{id} Get
        POST /api/Orders/Cancel CancelAsync
        PUT /all All
        GET /api/Orders/both Both
        POST /api/Orders/both Both
        ANY /about About
        POST /login Handle
        """)


def test_aspnet_conventions_serve_the_controllers_of_their_project(space):
    files = {
        "Web/Web.csproj": "<Project />",
        "Web/Program.cs": """
            var app = WebApplication.Create();
            app.MapControllerRoute(name: "areas", pattern: "{area:exists}/{controller=Home}/{action=Index}");
            app.MapControllerRoute("blog", "blog/{*article}", new { controller = "Blog", action = "Show" });
            app.MapDefaultControllerRoute();""",
        "Web/Controllers.cs": """
            public class CartController : Controller {
                public void Index() {}
                [HttpPost] public void RemoveAsync(int id) {}
                [HttpGet("total")] public void Total() {}
                void Helper() {}
            }
            [Area("Admin")] public class UsersController : Controller { public void List() {} }""",
        "Api/Api.csproj": "<Project />",
        "Api/Other.cs": "public class OtherController : Controller { public void Unmapped() {} }",
    }
    assert served(space, files) == lines("""
        ANY /Cart/Index Index
        POST /Cart/Remove/{id} RemoveAsync
        GET /total Total
        ANY /Admin/Users/List List
        """)


def test_nestjs(space):
    files = {
        "src/main.ts": """
            import { NestFactory, RouterModule } from "@nestjs/core";
            import { Module, RequestMethod, VersioningType } from "@nestjs/common";
            import { ConfigService, registerAs } from "@nestjs/config";
            import { Cats } from "./cats";
            registerAs("app", () => ({ prefix: process.env.PREFIX || "api" }));
            @Module({ controllers: [Cats] }) class CatsModule {}
            const routes = [{ path: "zoo", children: [{ path: "a", module: CatsModule }] }];
            @Module({ imports: [RouterModule.register(routes)] })
            class App {}
            async function start() {
                const app = await NestFactory.create(App);
                const prefix = app.get(ConfigService).get("app.prefix");
                app.setGlobalPrefix(prefix, { exclude: [{ path: "health", method: RequestMethod.GET }] });
                app.enableVersioning({ type: VersioningType.URI });
            }""",
        "src/db/seed.ts": 'import { NestFactory } from "@nestjs/core"; NestFactory.create(null);',
        "src/cats.ts": """
            import { Controller, Get, Post, Version } from "@nestjs/common";
            @Controller({ path: "cats", version: "1" })
            export class Cats { @Get(":id") one() {} @Version("2") @Post() add() {} }
            @Controller() export class Root { @Get(["health", "up"]) check() {} }
            """,
    }
    assert served(space, files) == lines("""
        GET /api/v1/zoo/a/cats/{id} one
        POST /api/v2/zoo/a/cats add
        GET /health check
        GET /api/up check
        """)


def test_nextjs(space):
    files = {
        "web/next.config.js": 'module.exports = { basePath: "/shop" };',
        "web/pages/api/users/index.ts": "export default function users() {}",
        "web/pages/api/[...rest].ts": 'import { guard } from "x"; function rest() {} export default guard(rest);',
        "web/pages/about.tsx": "export default function About() {}",
        "web/src/app/(admin)/items/[id]/route.ts": """
            export async function GET() {}
            export const DELETE = async () => {};
            function save() {}
            export { save as PUT };
            """,
        "web/src/app/_private/route.ts": "export function GET() {}",
        "other/app/x/route.ts": "export function GET() {}",
    }
    assert served(space, files) == lines("""
        ANY /shop/api/users users
        ANY /shop/api/{rest} rest
        GET /shop/items/{id} GET
        DELETE /shop/items/{id} DELETE
        PUT /shop/items/{id} save
        """)


def test_django(space):
    files = {
        "site/__init__.py": "",
        "site/urls.py": """
            from django.contrib import admin
            from django.urls import include, path
            urlpatterns = [path("admin/", admin.site.urls), path("api/", include(("shop.urls", "shop")))]
            """,
        "shop/__init__.py": "",
        "shop/urls.py": r"""
            from django.contrib.auth.decorators import login_required
            from django.urls import include, path, re_path
            from rest_framework.routers import DefaultRouter, SimpleRouter
            from . import views
            router, bare = DefaultRouter(), SimpleRouter(trailing_slash=False)
            router.register("orders", views.Orders)
            bare.register("tags", views.Tags)
            inner = [path("<int:id>/", login_required(views.Page.as_view()))]
            inner += [path("more", views.home)]
            urlpatterns = [
                path("", views.home),
                path("pages/", include(inner)),
                path("v1/", include(router.urls)),
                re_path(r"^buy/(?P<sku>[-\w]+)/$", views.buy),
            ]
            urlpatterns += [path("items", views.Items.as_view()), path("t", views.Tags.as_view({"get": "list"}))]
            urlpatterns += bare.urls
            """,
        "shop/views.py": """
            from django.views.generic import DetailView
            from rest_framework import generics, mixins, viewsets
            from rest_framework.decorators import action, api_view
            def home(request): ...
            @api_view(["POST"])
            def buy(request): ...
            class Page(DetailView):
                def post(self): ...
            class Items(generics.ListCreateAPIView):
                def create(self): ...
            class Orders(viewsets.ReadOnlyModelViewSet):
                lookup_field = "code"
                def list(self): ...
                @action(detail=True, methods=["post"], url_path="pay-now")
                def pay(self): ...
                @pay.mapping.delete
                def refund(self): ...
            class Tags(mixins.ListModelMixin, viewsets.GenericViewSet): ...
            """,
    }
    assert served(space, files) == lines("""
        ANY /api/ home
        ANY /api/pages/more home
        POST /api/buy/{sku}/ buy
        GET /api/pages/{id}/ Page
        POST /api/pages/{id}/ post
        GET /api/items Items
        POST /api/items create
        GET /api/t Tags
        GET /api/tags Tags
        GET /api/v1/orders/ list
        GET /api/v1/orders/{code}/ Orders
        POST /api/v1/orders/{code}/pay-now/ pay
        DELETE /api/v1/orders/{code}/pay-now/ refund
        """)


def test_django_patterns_wrapped_in_a_setting(space):
    files = {
        "settings.py": """
            # Generated by 'django-admin startproject' using Django 5.0.
            import os
            ROOT_URLCONF = "urls"
            BASE = os.getenv("BASE", "shop/")
            """,
        "urls.py": """
            from django.conf import settings
            from django.urls import include, path
            def view(request): ...
            urlpatterns = [path("a", view)]
            urlpatterns.append(path("b", view))
            urlpatterns = [path(settings.BASE, include(urlpatterns))]
            urlpatterns += [path("c", view)]
            """,
    }
    assert served(space, files) == ["ANY /c view", "ANY /shop/a view", "ANY /shop/b view"]


def test_rails(space):
    files = {
        "config/routes.rb": """
            Rails.application.routes.draw do
              root "posts#index"
              concern(:liked) { resource :like, only: :create }
              resources :posts, concerns: :liked do
                member { post :publish }
                get :feed, on: :collection
                resources :replies, only: %i[index destroy], shallow: true
              end
              get "/old" => redirect("/")
              match "find(/:q)", to: "posts#index", via: [:get, :post]
              namespace :admin do
                draw :admin
              end
            end
            """,
        "config/routes/admin.rb": 'scope "v1" do\n resources :api_keys, only: :update, param: :key\nend',
        "app/controllers/all.rb": """
            class PostsController < ActionController::Base
              def index; end
              def show; end
              def publish; end
            end
            class LikesController < ActionController::Base; def create; end; end
            class RepliesController < PostsController; def destroy; end; end
            module Admin; class APIKeysController < ActionController::API; def update; end; end; end
            """,
    }
    assert served(space, files) == lines("""
        GET / index
        GET /posts index
        GET /posts/{id} show
        POST /posts/{id}/publish publish
        GET /posts/feed PostsController
        POST /posts/{post_id}/like create
        GET /posts/{post_id}/replies index
        DELETE /replies/{id} destroy
        GET /old
        GET /find/{q} index
        POST /find/{q} index
        PATCH /admin/v1/api_keys/{key} update
        PUT /admin/v1/api_keys/{key} update
        """)


def test_sinatra(space):
    files = {
        "classic.rb": 'require "sinatra"\nget("/hi/:name") { "hi" }',
        "api.rb": """
            class Base < Sinatra::Base; end
            class Api < Base
              namespace "/v1" do
                post("/orders/?") { 1 }
                get { 2 }
              end
            end
            class Other; get("/no") { 3 }; end
            """,
        "config.ru": 'map("/api") { run Api }',
    }
    assert served(space, files) == ["GET /api/v1", "GET /hi/{name}", "POST /api/v1/orders/"]
