"""A route that only redirects is not a page, yet a link may lead to it."""

from tests.frameworks.test_file_routes import USES_NEXT, urls
from tests.frameworks.test_frontends import DEAD


def test_next(space):
    bodies = {
        "called": 'redirect("/shown")',
        "returned": 'return permanentRedirect("/shown")',
        "either": 'if (await user()) { redirect("/shown") } else { redirect("/guarded") } return null',
        "fragment": 'redirect("/shown"); return <></>',
        "text": 'if (await user()) redirect("/shown"); return <>hello</>',
        "guarded": 'if (!(await user())) redirect("/shown"); return <p />',
        "chosen": 'return (await user()) ? <p>hello</p> : redirect("/shown")',
        "form": 'async function save() { redirect("/shown") } return <form action={save} />',
        "empty": "return null",
        "shown": 'return <a href="/called" />',
    }
    imports = 'import { redirect, permanentRedirect } from "next/navigation"\n'
    files = {
        f"app/{name}/page.tsx": f"{imports}export default async function P() {{ {b} }}" for name, b in bodies.items()
    }
    away = '{ redirect: { destination: "/shown" } }'
    page = "export default function P() { return <p /> }\nexport const getServerSideProps = async ({ req }) => "
    files["pages/moved.tsx"] = f"{page}({away})"
    files["pages/private.tsx"] = f"{page}req.user ? {{ props: {{}} }} : {away}"
    space.index(files | {"package.json": USES_NEXT})
    assert urls(space, "pages") == ["/chosen", "/empty", "/form", "/guarded", "/private", "/shown", "/text"]
    assert space.sql(DEAD) == []


def test_react_router(space):
    space.index(
        {
            "moved.tsx": 'import { redirect } from "react-router"\nexport const loader = () => redirect("/home")',
            "routes.tsx": """
                import { createBrowserRouter, Link, Navigate, redirect } from "react-router-dom"
                const Home = () => <Link to="/loader" />
                const Old = () => <Navigate to="/home" />
                const Guard = ({ children }) => (user() ? children : <Navigate to="/home" />)
                const Either = () => (user() ? <p /> : <Navigate to="/home" />)
                async function check() { if (!user()) throw redirect("/home") }
                async function leave({ params }) { await logOut(); return redirect("/home") }
                createBrowserRouter([
                  { path: "/home/:user-id?", element: <Home /> },
                  { path: "/element", element: <Navigate to="/home" /> },
                  { path: "/wrapped", element: <Old /> },
                  { path: "/component", Component: Old },
                  { path: "/loader", loader: () => redirect("/home") },
                  { path: "/thrown", loader() { throw redirect("/home") }, element: <Home /> },
                  { path: "/null", loader: leave, element: null },
                  { path: "/action", action: leave },
                  { path: "/lazy", lazy: () => import("./moved") },
                  { path: "/checked", loader: check, element: <Home /> },
                  { path: "/form", action: leave, element: <form /> },
                  { path: "/guarded", element: <Guard><Home /></Guard> },
                  { path: "/either", element: <Either /> },
                  { path: "/inline", element: user() ? <p /> : <Navigate to="/home" /> },
                ], { basename: "/app" })
            """,
        }
    )
    shown = ("checked", "either", "form", "guarded", "home/{user-id}", "inline")
    assert urls(space, "pages") == [f"/app/{path}" for path in shown]
    assert space.sql(DEAD) == []


def test_tanstack_router(space):
    options = {
        "bare": 'beforeLoad: () => { throw redirect({ to: "/test" }) }',
        "scaffold": 'component: () => <p />, beforeLoad: () => { throw redirect({ to: "/test" }) }',
        "element": 'component: () => <Navigate to="/test" />',
        "guarded": 'component: () => <p />, beforeLoad({ context }) { if (!context.user) throw redirect({ to: "/" }) }',
        "test": "component: () => <p />",
    }
    imports = 'import { createFileRoute, Navigate, redirect } from "@tanstack/react-router"\n'
    route = 'export const Route = createFileRoute("/{}")({{ {} }})'.format
    space.index({f"src/routes/{name}.tsx": imports + route(name, given) for name, given in options.items()})
    assert urls(space, "pages") == ["/guarded", "/test"]
