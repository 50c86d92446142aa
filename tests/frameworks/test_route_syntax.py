"""What a path means in each framework, and how it is joined to its prefixes."""

from importlib import import_module

import pytest

from pipeline.dataflow.budget import BUDGET
from pipeline.frameworks import sinatra
from pipeline.frameworks.machinery.path_regexes import regex_paths
from tests.frameworks.test_declared_routes import lines, served

MODULES = {
    "django": "django.paths",
    "aspnet": "aspnet.routes",
    "laravel": "laravel.routes",
    "symfony": "symfony.routes",
    "rails": "rails.routes",
    "spring": "spring.controllers",
    "net/http": "net_http",
    "nextjs": "nextjs.applications",
}  # of each `SYNTAX`

# The framework, its prefixes and path, and after `=>` the URLs.
CASES = r"""
    actix /a / => /a/
    actix /a {id:\d{2}}/{tail}* => /a/{id}/{tail}
    actix /jobs/:all => /jobs/:all
    aspnet api {id:int:min(1)}/{name=x}/{page?}/{**rest} => /api/{id}/{name}/{page}/{rest}
    aspnet {ssn:regex(^\d{{3}}-[a-z]$)}:check => /{ssn}:check
    aspnet ~/a/{{b}} => /a/{b}
    axum /a / => /a
    axum /a/ / => /a/
    axum /a / /b/ => /a/b/
    axum /:id/*rest => /{id}/{rest}
    axum /jobs:purge/{id}/{*rest} => /jobs:purge/{id}/{rest}
    chi /a /{user-id}/{n:[0-9]{2}}:run/* => /a/{user-id}/{n}:run/*
    echo /feed .xml => /feed.xml
    echo /v:n /jobs\:purge/* => /v{n}/jobs:purge/*
    express /:from-:to/:name.:type? => /{from}-{to}/{name}.{type}
    express /a/:id(\d+(x|y))/* => /a/{id}/*
    express /files/*path => /files/{path}
    express /files{/*path} => /files/{path}
    express /:file{.:ext} => /{file}.{ext}
    express /:"user-id"\:run => /{user-id}:run
    express /jobs[:]purge/$meta => /jobs:purge/$meta
    express /(posts|pages)/:id => /posts/{id} /pages/{id}
    express /ab(cd)?e/(.*) => /abcde/*
    fastapi /a /:b/[c]/<d>/{e:path} => /a/:b/[c]/<d>/{e}
    fastify v1 jobs /:id(^\d+)::run/:page? => /v1/jobs/{id}:run/{page}
    fastify /feed .xml => /feed.xml
    fastify /at/:hour(^\d{2})h:minute => /at/{hour}h{minute}
    flask /a / => /a/
    flask /a/ <any(x,y):kind>/<int(min=1):id>:run => /a/{kind}/{id}:run
    flask /<regex("(?:a>)"):name>/:b => /{name}/:b
    gin /a/b ../user_:user-id/*rest => /a/user_{user-id}/{rest}
    gin /a jobs\:purge/ => /a/jobs:purge/
    gorilla /a/ /{id:(?:x|y)}:run => /a/{id}:run
    hono /a /b / => /a/b
    hono /:user-id/:file{.+/[a-z]{2}}/:page? => /{user-id}/{file}/{page}
    jaxrs /a {id:[0-9]{2}}/ => /a/{id}
    laravel /a/ {post:slug}/{page?}/ => /a/{post}/{page}
    micronaut /a{/id}{.format}{?page,size} => /a/{id}.{format}
    nestjs api a/:id/ => /api/a/{id}
    net/http /jobs/:all/{rest...} => /jobs/:all/{rest}
    nextjs /a:b/[post-id]/[[...rest]] => /a:b/{post-id}/{rest}
    rails v:major photos(/:id)/*rest(.:format)/ => /v{major}/photos/{id}/{rest}
    rocket /a / => /a
    rocket /a /<id>/:b/<rest..> => /a/{id}/:b/{rest}
    slim /a /{id:[0-9]+}[/{page}] => /a/{id}/{page}
    spring /a/* b/{id:\d{2}}:run/*.html => /a/b/{id}:run/*.html
    spring /a /{*rest} => /a/{rest}
    symfony /a /{id<\d{1,3}>?1}/{!b}.{_format}/ => /a/{id}/{b}.{_format}/
"""


@pytest.mark.parametrize("case", lines(CASES))
def test_urls(case):
    (framework, *prefixes, path), urls = (half.split() for half in case.split(" => "))
    module = import_module(f"pipeline.frameworks.{MODULES.get(framework, framework)}")
    assert module.SYNTAX.urls(prefixes, path) == urls


@pytest.mark.parametrize(
    ("pattern", "paths"),
    [
        (r"^a/(?P<id>(x|[)])+)/?$", ["a/{id}/"]),
        (r"^(\d{4})/(\d+)\.json$", ["{arg1}/{arg2}.json"]),
        (r"^blog/(?:page-(?P<n>\d+)/)?$", ["blog/page-{n}/"]),
        (r"^(?!api).*$", ["{rest}"]),
        (r"^(?:a|b(?:c|d))/$", ["a/", "bc/", "bd/"]),
        (r"^a/$|^b/$", ["a/", "b/"]),
        (r"(?i)^v\d/[a-z]{2}/x[.]y:z(?<!q)\Z", ["v{rest}/{rest}/x.y:z"]),
        (r"^(?P<a>\((?i:x)\))/b", ["{a}/b"]),
    ],
)
def test_regular_expressions(pattern, paths):
    assert regex_paths(pattern) == paths


def test_a_regular_expression_gives_a_bounded_number_of_paths():
    assert len(regex_paths("(?:a|b)" * 100)) == BUDGET.paths
    assert regex_paths("(?:" * 5000 + ")" * 5000 + "a") == ["a"]


def test_sinatra_patterns():
    assert sinatra.sinatra_paths("/(a|b)/*.*") == ["/a/*.*", "/b/*.*"]
    assert sinatra.SYNTAX.urls([], *sinatra.sinatra_paths(r"/v:n/{id}\:run(.:format)?")) == ["/v{n}/{id}:run.{format}"]


def test_a_colon_is_text_in_spring(space):
    source = """
        import org.springframework.web.bind.annotation.*;
        @RestController @RequestMapping("/loans") class Loans { @PostMapping("{id}:renew") public void renew() {} }"""
    assert served(space, {"Loans.java": source}) == ["POST /loans/{id}:renew renew"]


def test_django_joins_text_and_serves_each_alternative(space):
    source = r"""
        from django.conf.urls.i18n import i18n_patterns
        from django.urls import include, path, re_path
        from elsewhere import TENANT
        def view(request): ...
        urlpatterns = [
            path("sitemap", include([path(".xml", view), path("-<int:page>:raw", view)])),
            re_path(r"^(?:shop|store)/", include([path("cart/", view)])),
            re_path("^robots\\.txt$", view),
            re_path(rf"^{TENANT}/home$", view),
        ]
        urlpatterns += i18n_patterns(path("about/", view))
        urlpatterns += i18n_patterns(path("plain/", view), prefix_default_language=False)
        """
    assert served(space, {"urls.py": source}) == lines("""
        ANY /sitemap.xml view
        ANY /sitemap-{page}:raw view
        ANY /shop/cart/ view
        ANY /store/cart/ view
        ANY /{TENANT}/home view
        ANY /{language}/about/ view
        ANY /plain/ view
        ANY /robots.txt view
        """)


def test_rails_scopes(space):
    source = """
        Rails.application.routes.draw do
          resources :shops, only: [], shallow: true do
            resources :items, only: :show
            resources :notes, only: :show, shallow: false
            resources :bills, only: :show, shallow_path: "paid"
          end
          scope shallow: false do
            resources :posts, only: [], as: :articles do
              resources :tags, only: :show
              scope("old") { resources :links, only: :index }
              nested { scope("new") { resources :links, only: :index } }
              delete :destroy, on: :collection
              get "show", on: :member
            end
          end
        end
        """
    assert served(space, {"config/routes.rb": source}) == lines("""
        GET /items/{id}
        GET /shops/{shop_id}/notes/{id}
        GET /paid/bills/{id}
        GET /posts/{article_id}/tags/{id}
        GET /old/posts/{article_id}/links
        GET /posts/{article_id}/new/links
        DELETE /posts
        GET /posts/{id}/show
        """)
