"""Which files are routes and pages, where a file's path is its URL."""

import pytest

HANDLER = "export function GET() {}"
PAGE = "export default function Shown() { return <p /> }"
USES_NEXT = '{"dependencies": {"next": "15"}}'


def urls(space, table):
    return sorted(url for (url,) in space.sql(f"SELECT url FROM {table}"))


def test_a_package_that_depends_on_next_needs_no_configuration(space):
    space.index(
        {
            "web/package.json": USES_NEXT,
            "web/app/ping/route.ts": HANDLER,
            "web/app/(shop)/makers/[maker-id]/page.tsx": PAGE,
            "web/app/@modal/(.)photo/route.ts": HANDLER,
            "web/src/app/shadowed/route.ts": HANDLER,
            "kit/package.json": '{"peerDependencies": {"next": "15"}, "devDependencies": {"next": "15"}}',
            "kit/pages/part.tsx": f'import Link from "next/link"\n{PAGE}',
            "site/package.json": '{"dependencies": {"astro": "5"}}',
            "site/src/pages/api/other.ts": PAGE,
        }
    )
    assert (urls(space, "routes"), urls(space, "pages")) == (["/ping"], ["/makers/{maker-id}"])


@pytest.mark.parametrize(
    "config",
    [
        'module.exports = { pageExtensions: ["api.ts", "page.tsx"] }',
        'const endings = ["page.tsx", "api.ts"]; export default (phase) => wrap({ pageExtensions: endings })',
        'module.exports = { pageExtensions: ["page", "api"].flatMap((mark) => [`${mark}.ts`, `${mark}.tsx`]) }',
    ],
)
def test_page_extensions(space, config):
    files = dict.fromkeys(("pages/api/a.api.ts", "pages/api/format.ts"), "export default function serve() {}")
    files |= dict.fromkeys(("pages/b/index.page.tsx", "pages/Part.tsx", "app/c/page.page.tsx", "app/d/page.tsx"), PAGE)
    files |= dict.fromkeys(("app/e/route.api.ts", "app/f/route.ts"), HANDLER)
    space.index(files | {"next.config.js": config})
    assert (urls(space, "routes"), urls(space, "pages")) == (["/api/a", "/e"], ["/b", "/c"])


def test_base_path_and_trailing_slash(space):
    space.index(
        {
            "next.config.js": """
                const redirects = () => [{ source: "/old", destination: "/cart", basePath: false }]
                module.exports = () => ({ basePath: "/shop", trailingSlash: true, redirects })""",
            "app/ping/route.ts": HANDLER,
            "app/feed.xml/route.ts": HANDLER,
            "app/cart/page.tsx": PAGE,
            "app/help/page.tsx": PAGE,
            "app/page.tsx": """
                import Link from "next/link"
                export default function Home() {
                  return <p><Link href="/cart" /><a href="/shop/help" /><a href="/outside" /></p>
                }""",
        }
    )
    assert urls(space, "routes") == ["/shop/feed.xml", "/shop/ping/"]
    assert urls(space, "pages") == ["/shop", "/shop/cart", "/shop/help"]
    assert {page.partition("::")[2] for _, page in space.edges("navigates_to")} == {"/shop/cart", "/shop/help"}
    assert space.sql("SELECT name FROM unresolved WHERE edge_type = 'navigates_to'") == []


def test_a_segment_named_test_is_production_code(space):
    plugin = 'export default async (app) => { app.get("/run", () => {}) }'
    production = {
        "web/app/exams/test/page.tsx": PAGE,
        "web/app/exams/test/Question.tsx": PAGE,
        "web/app/e2e/[id]/route.ts": HANDLER,
        "web/pages/tests/index.tsx": PAGE,
        "web/pages/api/ab-test.ts": "export default function serve() {}",
        "api/routes/test/index.js": plugin,
        "api/app.js": """
            const app = require("fastify")()
            app.register(require("@fastify/autoload"), { dir: __dirname + "/routes" })""",
        "rails/app/controllers/tests/results_controller.rb": "class ResultsController; end",
    }
    tests = {
        "web/app/exams/test/page.test.tsx": PAGE,
        "web/app/exams/tests/data.ts": "export const data = 1",
        "web/app/__tests__/page.tsx": PAGE,
        "web/test/app/page.tsx": PAGE,
        "spa/src/pages/Home/test.tsx": PAGE,
        "api/routes/tests/users.js": 'module.exports = () => describe("users", () => {})',
        "rails/spec/dummy/app/models/user.rb": "class User; end",
    }
    space.index(production | tests | {"web/package.json": USES_NEXT})
    assert {path for (path,) in space.sql("SELECT path FROM nodes WHERE kind = 'file' AND is_test")} == set(tests)
    assert urls(space, "routes WHERE NOT is_test") == ["/api/ab-test", "/e2e/{id}", "/test/run"]
    assert urls(space, "pages") == ["/exams/test", "/tests"]


def test_folders_that_are_skipped_elsewhere_are_segments_in_app(space):
    folders = (".well-known/keys", "api/vendor", "build")
    space.index({f"app/{folder}/route.ts": HANDLER for folder in folders} | {"package.json": USES_NEXT})
    assert urls(space, "routes") == [f"/{folder}" for folder in folders]
