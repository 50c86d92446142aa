"""One project of four stacks: Next.js, React Router, Spring and FastAPI."""

import pytest

from tests.lake.test_catalog import stock
from tests.workspace import Workspace

WEB = {
    "package.json": '{"dependencies": {"next": "14", "react": "18", "axios": "1"}}',
    "src/app/layout.tsx": """
        import Link from "next/link";
        const Nav = () => <Link href="/orders">Orders</Link>;
        export default function Layout({ children }) { return <body><Nav />{children}</body>; }
        """,
    "src/app/page.tsx": """
        import Link from "next/link";
        export default function Home() { return <Link href="/gone">Gone</Link>; }
        """,
    "src/app/(shop)/orders/page.tsx": """
        import Link from "next/link";
        import { useOrders } from "../../../hooks/use-orders";
        export default function OrdersPage() { useOrders(); return <Link href="/">Home</Link>; }
        """,
    "src/app/secret/page.tsx": "export default function Secret() { return <p />; }",
    "src/hooks/use-orders.ts": """
        import { client } from "../api/client";
        export function useOrders() { return client.get("/orders"); }
        export function usePlaceOrder() { return client.post("/orders"); }
        """,
    "src/api/client.ts": 'import axios from "axios";\nexport const client = axios.create({ baseURL: "/api" });',
}
ADMIN = {
    "package.json": '{"dependencies": {"react": "18", "react-router-dom": "6"}}',
    "src/data/routes.ts": 'export const ROUTES = { REFUNDS: "/refunds", INVOICES: "/api/v1/invoices" };',
    "src/App.tsx": """
        import { Link, Route, Routes } from "react-router-dom";
        import { ROUTES } from "./data/routes";
        import { RefundsPage } from "./RefundsPage";
        const Start = () => <Link to={ROUTES.REFUNDS}>Refunds</Link>;
        export default function App() {
            return <Routes>
                <Route path="/" element={<Start />} />
                <Route path={ROUTES.REFUNDS} element={<RefundsPage />} />
            </Routes>;
        }
        """,
    "src/RefundsPage.tsx": """
        import { ROUTES } from "./data/routes";
        export function RefundsPage({ id }) {
            fetch(`${ROUTES.INVOICES}/${id}`);
            return <button onClick={() => fetch("/api/refunds", { method: "POST" })} />;
        }
        """,
}
ORDERS = {
    "acme/OrderController.java": """
        package acme;
        import org.springframework.web.bind.annotation.*;
        @RestController @RequestMapping("/api/orders")
        class OrderController {
            OrderService orders;
            @GetMapping Object list() { return orders.list(); }
            @PostMapping void place() { orders.place(); }
        }
        """,
    "acme/OrderService.java": "package acme; interface OrderService { Object list(); void place(); }",
    "acme/DefaultOrderService.java": """
        package acme;
        class DefaultOrderService implements OrderService {
            OrderRepository repository;
            public Object list() { return repository.findAll(); }
            public void place() { check(); }
            void check() { repository.findByState(new Order().state()); place(); }
        }
        """,
    "acme/OrderRepository.java": """
        package acme;
        import org.springframework.data.jpa.repository.JpaRepository;
        interface OrderRepository extends JpaRepository<Order, Long> { Order findByState(String state); }
        """,
    "acme/Order.java": """
        package acme;
        import jakarta.persistence.*;
        @Entity @Table(name = "orders") class Order { String state() { return ""; } }
        """,
    "src/test/java/acme/FakeOrderService.java": """
        package acme;
        class FakeOrderService implements OrderService { public Object list() { return null; } }
        """,
}
BILLING = {
    "app/api/router.py": """
        from fastapi import APIRouter
        from app.services.invoice_service import find_invoice
        router = APIRouter(prefix="/invoices")
        @router.get("/{invoice_id}")
        def read(invoice_id):
            return find_invoice(invoice_id)
        """,
    "app/services/invoice_service.py": """
        from app.repositories import invoice_repository
        def find_invoice(key):
            return invoice_repository.load(key)
        """,
    "app/repositories/invoice_repository.py": """
        from sqlalchemy import select
        from app.models.invoice import Invoice
        from app.services import invoice_service
        def load(key):
            return select(Invoice) or invoice_service.find_invoice(key)
        """,
    "app/models/invoice.py": """
        from sqlalchemy.orm import DeclarativeBase
        class Base(DeclarativeBase): ...
        class Invoice(Base):
            __tablename__ = "invoices"
        """,
}
INVOICE = [
    "controller read",
    " service find_invoice",
    "  repository load",
    "   table invoices",
    "   service find_invoice (repeated)",
]
LIST = [
    "controller OrderController.list",
    " service DefaultOrderService.list",
    "  repository OrderRepository",
    "   table orders",
]


@pytest.fixture(scope="module")
def acme(tmp_path_factory):
    space = Workspace(tmp_path_factory.mktemp("acme"))
    for repo, files in {"web": WEB, "admin": ADMIN, "orders-api": ORDERS, "billing-api": BILLING}.items():
        space.index(files, "--skip-blame", repo=repo)
    space.run("link", "acme", "web", "admin", "orders-api", "billing-api")
    return space


def outline(space, *words):
    return [
        " " * row["depth"] + f"{row['layer']} {row['name']}" + (f" ({row['note']})" if row["note"] else "")
        for row in space.rows("flows", *words)
    ]


def at(depth, lines):
    return [" " * depth + line for line in lines]


def test_backend(acme):
    assert outline(acme, "backend", "acme") == [
        "app billing-api",
        " endpoint GET /invoices/{invoice_id}",
        *at(2, INVOICE),
        "app orders-api",
        " endpoint GET /api/orders",
        *at(2, LIST),
        " endpoint POST /api/orders",
        "  controller OrderController.place",
        "   service DefaultOrderService.place",
        "    repository OrderRepository.findByState",
        "     table orders",
    ]


def test_frontend(acme):
    assert outline(acme, "frontend", "acme") == [
        "app admin",
        " page /",
        "  page /refunds",
        "app web",
        " page /",
        "  link /gone (no_such_page)",
        "  page /orders",
        "   page / (repeated)",
        " page /secret (unreached)",
        "  page /orders (repeated)",
    ]


def test_full_credits_a_page_with_only_the_calls_that_it_uses(acme):
    assert outline(acme, "full", "acme") == [
        "app admin",
        " page /refunds",
        "  endpoint POST /api/refunds (no_route)",
        "  endpoint GET /invoices/{invoice_id}",
        *at(3, INVOICE),
        "app web",
        " page /orders",
        "  endpoint GET /api/orders",
        *at(3, LIST),
    ]


def test_the_tree_and_the_chart(acme):
    assert acme.run("flows", "full", "acme", "--depth", 2).out.splitlines()[:4] == [
        "APP admin",
        "└─ PAGE /refunds  src/App.tsx:9",
        "   ├─ ENDPOINT POST /api/refunds  src/RefundsPage.tsx:5  (no route)",
        "   └─ ENDPOINT GET /invoices/{invoice_id}  via /api/v1/invoices/{id}  in billing-api  app/api/router.py:5",
    ]
    chart = acme.run("flows", "backend", "acme", "--format", "mermaid").out.splitlines()
    assert chart[0] == "flowchart LR"
    assert sum('[("table<br>orders")]' in line for line in chart) == 1
    assert {"    n4 --> n5", "    n5 --> n4"} <= set(chart)


def test_an_analyst_asks_which_page_reaches_which_table(acme):
    with stock(acme.lake) as db:
        reached = db.sql("SELECT page, endpoint, name FROM flow('acme', 'full') WHERE layer = 'table'").fetchall()
    assert reached == [("/refunds", "GET /invoices/{invoice_id}", "invoices"), ("/orders", "GET /api/orders", "orders")]


def test_an_unknown_project_is_a_usage_error(acme):
    outcome = acme.attempt("flows", "full", "acne")
    assert (outcome.code, "the lake has acme" in outcome.err) == (2, True)


def test_a_page_has_the_calls_of_what_wraps_its_component_and_of_what_it_inherits(space):
    files = {
        "api.js": """
            const get = () => fetch("/get"), put = () => fetch("/put"), old = () => fetch("/old");
            export default { get, put, old, unused: () => fetch("/unused") };
            """,
        "Cart.js": """
            import { connect } from "react-redux";
            import api from "./api";
            class Base { load() { api.get(); } save() { api.old(); } }
            class Cart extends Base { save() {} }
            const actions = () => ({ onSave: () => api.put() });
            export default connect(null, actions)(Cart);
            """,
        "App.js": """
            import { Route } from "react-router-dom";
            import Cart from "./Cart";
            const About = () => <p />;
            export const App = () => <><Route path="/cart" component={Cart} /><Route path="/" component={About} /></>;
            """,
    }
    space.index(files, "--skip-blame")
    space.run("link", "p", "shop")
    assert outline(space, "full", "p")[1:] == [
        " page /cart",
        "  endpoint GET /get (no_route)",
        "  endpoint GET /put (no_route)",
    ]


def test_anonymous_handlers_in_one_file_keep_to_their_own_lines(space):
    server = """
        import express from "express";
        import { PrismaClient } from "@prisma/client";
        const app = express(), db = new PrismaClient();
        app.get("/cats", () => db.cat.findMany());
        app.get("/dogs", () => db.dog.findMany());
        """
    space.index({"server.ts": server}, "--skip-blame")
    space.run("link", "p", "shop")
    reached = space.sql("SELECT endpoint, name FROM flow('p', 'backend') WHERE layer = 'table'")
    assert reached == [("GET /cats", "Cat"), ("GET /dogs", "Dog")]


def test_a_flow_passes_through_a_mediator(space):
    program = """
        using MediatR;
        using Microsoft.AspNetCore.Mvc;
        using Microsoft.EntityFrameworkCore;
        class Tag {}
        class Context : DbContext { public DbSet<Tag> Tags { get; set; } }
        class Query {}
        class Handler(Context context) : IRequestHandler<Query, int> {
            public int Handle(Query q) => context.Tags.Count();
        }
        public class TagsController(IMediator mediator) : Controller {
            [HttpGet("tags")] public object Get() => mediator.Send(new Query());
        }
        """
    space.index({"Tags.cs": program}, "--skip-blame")
    space.run("link", "p", "shop")
    assert [row["name"] for row in space.rows("flows", "backend", "p")][2:] == [
        "TagsController.Get",
        "Handler.Handle",
        "Tags",
    ]


def test_a_view_that_leaves_the_query_to_its_framework_reaches_its_queryset(space):
    urls = """
        from django.db import models
        from django.urls import path
        from rest_framework.generics import ListAPIView
        class Tag(models.Model): ...
        class Tags(ListAPIView):
            queryset = Tag.objects.all()
            def get(self, request):
                return self.list(request)
        urlpatterns = [path("tags", Tags.as_view())]
        """
    space.index({"blog/urls.py": urls}, "--skip-blame")
    space.run("link", "p", "shop")
    assert outline(space, "backend", "p")[2:] == ["  controller Tags.get", "   table blog_tag"]


def test_a_page_that_a_server_renders_has_its_route_and_its_forms(space):
    files = {
        "app.py": """
            import sqlite3
            from flask import Flask, redirect, render_template, url_for
            app, db = Flask(__name__), sqlite3.connect("db")
            @app.get("/")
            def home():
                db.execute("SELECT name FROM pots")
                return render_template("home.html")
            @app.post("/fire")
            def fire():
                db.execute("INSERT INTO firings VALUES (1)")
                return redirect(url_for("home"))
            @app.get("/help")
            def help(): return render_template("help.html")
            @app.get("/lost")
            def lost(): return render_template("help.html")
            """,
        "templates/home.html": '<a href="/help"></a><form method="post" action="{{ url_for("fire") }}"></form>',
        "templates/help.html": "<p></p>",
    }
    space.index(files)
    space.run("link", "kiln", "shop")
    tables = "SELECT page, endpoint, name FROM flows WHERE view = 'full' AND layer = 'table' ORDER BY ALL"
    assert space.sql(tables) == [("/", "GET /", "pots"), ("/", "POST /fire", "firings")]
    assert space.sql("SELECT url FROM unreachable_pages") == [("/lost",)]
