"""Requests, pages and links, each from a small application."""

CALLS = "SELECT method, url, n.symbol FROM api_calls JOIN nodes n ON node_hash = caller_hash"
DEAD = "SELECT name FROM unresolved WHERE reason = 'no_such_page' AND edge_type = 'navigates_to'"


def by_page(space, edge_type):
    """For each page, the symbols at the other end of its edges of one type."""
    found = {url: set() for (url,) in space.sql("SELECT url FROM pages")}
    for pair in space.edges(edge_type):
        page, other = (name.partition("::")[2] for name in (pair if edge_type == "renders" else pair[::-1]))
        if page in found:
            found[page].add(other)
    return found


def test_requests_are_credited_to_the_node_that_names_the_endpoint(space):
    space.index(
        {
            "urls.ts": 'export const ROOT = process.env.API || "/api"\nexport const CARTS = "/carts"',
            "http.ts": """
                import axios from "axios"
                import { ROOT } from "./urls"
                export const api = axios.create({ baseURL: `${ROOT}/v2` })
                export function request(path: string, options: RequestInit = {}) {
                  return fetch(ROOT + path, { method: "GET", ...options, headers: {} })
                }
                export const post = (path, body) => request(path, { method: "POST", body })
                export function send({ url, method = "GET" }) { return axios({ url, method }) }
                export class Resource {
                  constructor(private base: string) {}
                  one(id) { return fetch(`${this.base}/${id}`) }
                }
                export const unused = (url) => fetch(`${ROOT}${url}`)
            """,
            "shop.ts": """
                import { api, post, request, send, Resource } from "./http"
                import { CARTS } from "./urls"
                export const carts = () => request(`${CARTS}?limit=3`)
                export const buy = (id) => post(`${CARTS}/${id}/buy`, {})
                export const drop = (id) => api.delete(`items/${id}`)
                export const rename = (id) => api({ url: "/names/" + id, method: "patch" })
                export const ping = () => send({ url: "/ping" })
                export const pong = () => send({ url: "/pong", method: "PUT" })
                export function typed(query) {
                  const options: RequestInit = { method: "DELETE" }
                  return window.fetch(`${process.env.HOST}/typed${query}`, options)
                }
                const whole = (url) => (url.startsWith("http") ? url : `/api${url}`)
                export const either = () => fetch(whole("/either"))
                export const users = new Resource("/users")
                export function page() { drop(7); return new Map().get("/no") }
            """,
            "hooks.tsx": """
                import useSWR from "swr"
                import { useQuery } from "@tanstack/react-query"
                const fetcher = (url) => fetch(url).then((r) => r.json())
                export const useTags = () => useSWR("/api/tags", fetcher)
                export const useMe = (on) => useSWR(on ? "/api/me" : null, (key) => fetch(key))
                export const usePair = (token) => useSWR(["/api/pair", token], ([url, token]) => fetch(url))
                export const useLocal = () => useSWR("user", (key) => localStorage.getItem(key))
                export const useBare = () => useSWR("/api/bare")
                export const useNews = () =>
                  useQuery({ queryKey: ["/api/news"], queryFn: ({ queryKey }) => fetch(queryKey[0]) })
            """,
            "client.py": """
                import httpx
                import requests

                def call(method, path):
                    return requests.request(method, f"http://stock:8000/v1{path}")

                def reserve(sku):
                    return call("POST", f"/stock/{sku}")

                async def prices():
                    async with httpx.AsyncClient(base_url="http://prices/v3") as client:
                        return await client.get("/prices", params={})

                def session():
                    return requests.Session().put(url="http://stock/all"), {}.get("/no")
            """,
            "client.go": """
                package shop

                import ("fmt"; "net/http")

                func Cancel(base string, id int) {
                    request, _ := http.NewRequest(http.MethodDelete, fmt.Sprintf("%s/orders/%d", base, id), nil)
                    request.Header.Get("/no")
                }

                func Health() { client := &http.Client{}; client.Get("http://orders/health") }
            """,
        }
    )
    assert set(space.sql(CALLS)) == {
        ("GET", "/api/carts", "carts"),
        ("POST", "/api/carts/{id}/buy", "buy"),
        ("DELETE", "/api/v2/items/{id}", "drop"),
        ("PATCH", "/api/v2/names/{id}", "rename"),
        ("GET", "/api/either", "either"),
        ("GET", "/ping", "ping"),
        ("PUT", "/pong", "pong"),
        ("DELETE", "/typed", "typed"),
        ("GET", "/users/{id}", "Resource.one"),
        ("GET", "/api/tags", "useTags"),
        ("GET", "/api/me", "useMe"),
        ("GET", "/api/pair", "usePair"),
        ("GET", "/api/bare", "useBare"),
        ("GET", "/api/news", "useNews"),
        ("POST", "/v1/stock/{sku}", "reserve"),
        ("GET", "/v3/prices", "prices"),
        ("PUT", "/all", "session"),
        ("DELETE", "/orders/{id}", "Cancel"),
        ("GET", "/health", "Health"),
    }
    assert space.sql("SELECT path, caller_path FROM api_calls WHERE url = '/api/carts'") == [("urls.ts", "shop.ts")]
    assert space.sql("SELECT path FROM unresolved WHERE edge_type = 'consumes_endpoint'") == [("http.ts",)]


def test_no_credentials_or_queries_are_stored(space):
    space.index(
        {
            "a.js": """
                fetch("https://ann:hun?ter2@Shop.test:8443/orders?key=hunter2#hunter2")
                fetch("https://hooks.test/services/a1B2c3D4e5F6g7H8i9J0k1L2")
                fetch("https://ann:hun/ter2@shop.test/orders")
                fetch("data:text/plain,hunter2")
            """
        }
    )
    assert set(space.sql("SELECT host, url FROM api_calls")) == {
        ("shop.test", "/orders"),
        ("hooks.test", "/services/{secret}"),
    }


def test_next_pages_of_both_routers(space):
    component = "export default function {}() {{ return <p /> }}".format
    space.index(
        {
            "web/package.json": "{}",
            "web/pages/_app.tsx": component("Shell"),
            "web/pages/api/ping.ts": component("ping"),
            "web/pages/old/[id].tsx": """
                import { memo } from "react"
                const Old = () => <a href="/docs/a/b">docs</a>
                Old.getInitialProps = async () => ({})
                export async function getServerSideProps() {}
                export default memo(Old)
            """,
            "web/pages/old/new.tsx": component("New"),
            "web/app/layout.tsx": component("Root"),
            "web/app/(shop)/layout.tsx": component("Shop"),
            "web/app/(shop)/cart/page.tsx": component("Cart"),
            "web/app/_parts/page.tsx": component("Private"),
            "web/app/docs/[...slug]/page.tsx": component("Docs"),
            "web/app/page.tsx": """
                import Link from "next/link"
                import { useRouter } from "next/navigation"
                const Button = ({ to }) => <Link href={to} />
                const Menu = () => <ul>{[{ url: "/old/new" }, { url: "/gone" }].map((i) => <Link href={i.url} />)}</ul>
                export default function Home({ id }) {
                  const router = useRouter()
                  return <div onClick={() => router.push(`/old/${id}?tab=1`)}>
                    <Button to="/old/new" /><a href="https://other.test/cart" /><a href="/terms.pdf" />
                    <a href="/teams/1/cart" />
                  </div>
                }
            """,
            "web/next.config.js": """
                module.exports = { rewrites: async () => [{ source: "/teams/:id/:path*", destination: "/:path*" }] }
            """,
            "other/package.json": "{}",
            "other/pages/about.tsx": component("About"),
        }
    )
    assert by_page(space, "renders") == {
        "/": {"Home", "Root"},
        "/cart": {"Cart", "Shop", "Root"},
        "/docs/{slug}": {"Docs", "Root"},
        "/old/{id}": {"default", "Old", "Old.getInitialProps", "getServerSideProps", "Shell"},
        "/old/new": {"New", "Shell"},
    }
    assert by_page(space, "navigates_to") == {
        "/": set(),
        "/cart": set(),
        "/docs/{slug}": {"Old"},
        "/old/{id}": {"Home"},
        "/old/new": {"Home", "Menu"},
    }
    assert space.sql(DEAD) == [("/gone",)]
    assert space.sql("SELECT url FROM unreachable_pages") == [("/cart",)]


VIEWS = "\n".join(f"export const {name} = () => <p />" for name in ["Home", "Frame", "List", "Item", "Guard", "Users"])


def test_react_router_elements(space):
    space.index(
        {
            "views.jsx": VIEWS,
            "Help.jsx": "export default function Help() { return <p /> }",
            "Admin.jsx": """
                import { Route, Routes, useNavigate } from "react-router-dom"
                import { Users } from "./views"
                export function Admin() {
                  const navigate = useNavigate()
                  navigate("/items/3"); navigate("/old"); navigate("/nowhere"); navigate(-1)
                  return <Routes><Route path="/users" element={<Users />} /></Routes>
                }
            """,
            "table.js": """
                import { lazy } from "react"
                import { Home } from "./views"
                export default [{ path: "/help", view: lazy(() => import("./Help")) }, { path: "/start", view: Home }]
            """,
            "App.jsx": """
                import { Navigate, Route, Routes } from "react-router-dom"
                import { Frame, Guard, Home, Item, List } from "./views"
                import { Admin } from "./Admin"
                import table from "./table"
                export const App = () => (
                  <Routes>
                    <Route path="/" element={<Frame />}>
                      <Route index element={<Home />} />
                      <><Route path="items">
                        <Route index element={<List />} />
                        <Route path=":id" element={<Guard><div><Item /></div></Guard>} />
                      </Route></>
                    </Route>
                    <Route path="admin/*" element={<Admin />} />
                    <Route path="old" element={<Navigate to="/items" />} />
                    {table.map((row) => <Route path={row.path} element={<row.view />} />)}
                    <Route path="*" element={<p>Lost</p>} />
                  </Routes>
                )
            """,
        }
    )
    assert by_page(space, "renders") == {
        "/": {"Home", "Frame", "App"},
        "/items": {"List", "Frame", "App"},
        "/items/{id}": {"Guard", "Item", "Frame", "App"},
        "/admin/users": {"Users", "Admin", "App"},
        "/help": {"Help", "App"},
        "/start": {"Home", "App"},
        "/*": {"App"},
    }
    assert space.sql("SELECT path FROM pages WHERE url = '/help'") == [("table.js",)]
    assert {url: found for url, found in by_page(space, "navigates_to").items() if found} == {
        "/items": {"App"},
        "/items/{id}": {"Admin"},
    }
    assert space.sql(DEAD) == [("/nowhere",)]


def test_react_router_objects(space):
    space.index(
        {
            "views.tsx": VIEWS,
            "help.tsx": "export function Component() { return <p /> }\nexport function loader() {}",
            "items.tsx": """
                import type { RouteObject } from "react-router"
                import { Item, List } from "./views"
                const PATHS = { item: ":id" } as const
                function load() {}
                export const items = [
                  { index: true, Component: List },
                  { path: PATHS.item, element: <Item />, loader: load },
                ] as RouteObject[]
            """,
            "router.tsx": """
                import { createBrowserRouter } from "react-router"
                import { items } from "./items"
                import { Frame } from "./views"
                import { adapt } from "adapters"
                const more = [
                  { path: "help", lazy: () => import("./help").then(adapt) },
                  { path: "users", async lazy() {
                    const { Users } = await import("./views")
                    return { Component: Users }
                  } },
                ]
                export const router = createBrowserRouter([
                  { path: "/shop", element: <Frame />, children: [{ path: "items", children: items }, ...more] },
                ])
            """,
        }
    )
    found = {
        url: {name.partition("#")[0].rpartition(".")[2] for name in names}
        for url, names in by_page(space, "renders").items()
    }
    assert found == {
        "/shop": {"Frame"},
        "/shop/items": {"List", "Frame"},
        "/shop/items/{id}": {"Item", "load", "Frame"},
        "/shop/help": {"lazy", "Component", "loader", "Frame"},
        "/shop/users": {"lazy", "Users", "Frame"},
    }


def test_react_router_5_with_routes_of_its_own(space):
    space.index(
        {
            "views.jsx": VIEWS,
            "App.jsx": """
                import { Route, Switch } from "react-router-dom"
                import { Home, Item, List, Users } from "./views"
                const Private = ({ component: C, ...rest }) => <Route {...rest} render={(props) => <C {...props} />} />
                function Shop({ match, history }) {
                  history.push("/users")
                  return <Route path={`${match.path}/:id`} component={Item} />
                }
                export const App = () => (
                  <div>
                    <Switch>
                      <Route exact path={["/", "/home"]}><Home /></Route>
                      <Route path="/shop" component={Shop} />
                      <Private path="/list" component={List} />
                    </Switch>
                    <Private path="/users" component={Users} />
                  </div>
                )
            """,
        }
    )
    assert by_page(space, "renders") == {
        "/": {"Home", "App"},
        "/home": {"Home", "App"},
        "/shop": {"Shop", "App"},
        "/shop/{id}": {"Item", "Shop", "App"},
        "/list": {"List", "Private", "App"},
        "/users": {"Users", "Private", "App"},
    }
    assert by_page(space, "navigates_to")["/users"] == {"Shop"}


def test_tanstack_router(space):
    def route(key, name, body="null", maker="createFileRoute"):
        return f"""
            import {{ {maker}, Link, redirect, useNavigate }} from "@tanstack/react-router"
            export const Route = {maker}({key})({{ component: {name} }})
            function {name}() {{ const go = useNavigate(); return {body} }}"""

    space.index(
        {
            "routes/__root.tsx": route("", "Root", maker="createRootRouteWithContext"),
            "routes/_shell.tsx": route('"/_shell"', "Shell"),
            "routes/_shell/index.tsx": route('"/_shell/"', "Home", '<Link to="/posts/$id" params={{ id: 1 }} />'),
            "routes/posts.tsx": route('"/posts"', "Posts", '<Link to="/gone" />'),
            "routes/posts.index.lazy.tsx": route('"/posts/"', "List", maker="createLazyFileRoute"),
            "routes/posts.$id.tsx": route('"/posts/$id"', "Post", '<a onClick={() => go({ to: "/" })} />'),
            "routes/posts_.$id.edit.tsx": route('"/posts_/$id/edit"', "Edit"),
            "routes/(auth)/login.tsx": route('"/(auth)/login"', "Login"),
        }
    )
    assert by_page(space, "renders") == {
        "/": {"Home", "Shell", "Root"},
        "/posts": {"List", "Posts", "Root"},
        "/posts/{id}": {"Post", "Posts", "Root"},
        "/posts/{id}/edit": {"Edit", "Root"},
        "/login": {"Login", "Root"},
    }
    linked = {url: sources for url, sources in by_page(space, "navigates_to").items() if sources}
    assert linked == {"/": {"Post"}, "/posts/{id}": {"Home"}}
    assert space.sql(DEAD) == [("/gone",)]


def test_a_component_that_renders_itself_and_a_bundled_file(space):
    space.index(
        {
            "next.config.js": "",
            "pages/about.tsx": "export default function About() {}",
            "pages/index.tsx": """
                function Tree({ tree }) {
                  return tree.items.map((item) => <li><a href={item.url} /><Tree tree={item} /></li>)
                }
                export default function Home() {
                  fetch(new URL("../font.ttf", import.meta.url))
                  fetch(new URL("/api/menu", location.origin))
                  return <Tree tree={{ items: [{ url: "/about" }] }} />
                }""",
        }
    )
    assert space.sql("SELECT reason FROM quarantine") == []
    assert by_page(space, "navigates_to") == {"/": set(), "/about": {"Home"}}
    assert space.sql(CALLS) == [("GET", "/api/menu", "Home")]
