"""One server, as a user starts it, and one Chromium walk each view.

The fixtures end with this module: Playwright keeps an event loop in this thread, which other tests could not bear.
"""

import re
import shutil
import signal
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.processes import started, until
from tests.projects.test_flows import ORDERS, WEB
from tests.servers import program
from tests.workspace import Workspace

HTML = "<img src=x onerror=alert(1)><b>&amp;\\N"
TOKEN = "a-token-for-this-test"
FIRST_DAY = {
    "CODEOWNERS": "cart/ @acme/checkout\n",
    "cart/basket.py": """\
        from pay.cards import charge

        def checkout(total):
            return charge(total)

        def refund(): ...
        """,
    "pay/cards.py": "def charge(total):\n    return log(total)\n\ndef log(total): ...\n",
    "logo.png": b"\x89PNG\0",
}
SECOND_DAY = {
    "cart/basket.py": FIRST_DAY["cart/basket.py"].replace("def refund(): ...", "def reorder(): checkout(1)"),
    "crowd/many.py": "def hub(): ...\n" + "".join(f"def caller_{number}(): hub()\n" for number in range(120)),
    f"odd/{HTML}.py": f'def tricky():\n    r"""{HTML}</pre><script>alert(2)</script>"""\n',
    "odd/calls.js": f"class Odd {{ {HTML!r}() {{ plain(); }} }}\nfunction plain() {{}}\n",
}
NOTES = {"plan.txt": f"The billing service depends on the session token system.\n\nBeware of {HTML} in zebras.\n"}

expect.set_options(timeout=60_000)  # only so that a fault cannot hang the suite


@pytest.fixture(scope="module")
def browser():
    chromium = program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="module")
def served(browser, tmp_path_factory):
    space = Workspace(tmp_path_factory.mktemp("web"))
    space.commit(FIRST_DAY, "2024-01-01T12:00:00+00:00")
    space.commit(SECOND_DAY, "2024-01-02T12:00:00+00:00")
    space.run("source", "add", space.repo)
    space.run("backfill", "--from", "2024-01-01", "--to", "2024-01-02")
    space.index()
    for repo, files in {"web": WEB, "orders-api": ORDERS}.items():
        space.index(files, repo=repo)
    space.run("link", "acme", "web", "orders-api")
    space.run("docs", "add", space.write(NOTES, "notes"))
    space.run("docs", "index")
    with started(space, "serve", "--port", 0, "--token", TOKEN) as server:
        space.url = until(lambda: re.search(r"http://[\d.:]+/", server.said()))[0]
        space.visitor = browser.new_context()
        assert space.visitor.request.get(f"{space.url}?token={TOKEN}").ok
        yield space
        space.visitor.close()
        server.send_signal(signal.SIGINT)
        assert server.wait() == 128 + signal.SIGINT
        assert "Traceback" not in server.said()
        assert TOKEN not in server.said()


@pytest.fixture
def page(served):
    """`visit` opens a view. No script may fail, break the policy, open a dialog or load from elsewhere."""
    page, faults = served.visitor.new_page(), []
    page.on("pageerror", faults.append)
    page.on("dialog", faults.append)
    page.on("console", lambda said: "status of 4" in said.text or faults.append(said.text))
    page.on("request", lambda request: request.url.startswith(served.url) or faults.append(request.url))
    page.visit = lambda view="", **values: page.goto(f"{served.url}#/{view}?{urlencode(values)}")
    yield page
    page.close()
    assert faults == []


def box(page, name):
    return page.locator(".box").filter(has=page.get_by_label(f"{name}, "))


def card(page, title):
    return page.locator("section").filter(has=page.get_by_role("heading", name=title, exact=True))


def test_the_overview_tells_the_health_and_drills_down_to_a_file(page):
    page.visit(repo="shop", under="/")
    expect(page.locator(".tiles")).to_contain_text("since 2024-01-01")
    expect(page.locator("aside")).to_contain_text("acme")
    page.get_by_text("no extractor reads this kind of file").click()
    expect(page.get_by_text("logo.png")).to_be_visible()
    expect(page.locator(".arrow title")).to_contain_text(["cart/ uses pay/"])
    box(page, "cart/").click()
    box(page, "basket.py").click()
    expect(page.locator("h1")).to_have_text("cart/basket.py")


def test_communities_appear_once_the_build_is_analysed(page, served):
    page.visit(repo="orders-api", map="communities")
    expect(page.locator(".empty code")).to_have_text("codelake report --repo orders-api")
    served.run("report", "--repo", "orders-api")
    page.reload()
    page.locator('.box[data-kind="community"]').first.click()
    expect(page.locator('.box[data-kind="file"]').first).to_contain_text(".java")


def test_the_keyboard_alone_finds_a_symbol_and_opens_its_neighbours(page):
    page.visit("console")
    expect(page.locator("h1")).to_have_text("Console")
    page.keyboard.type("/cha")
    options = page.get_by_role("option")
    expect(options.locator(".name").first).to_have_text("charge")
    page.keyboard.press("ArrowDown")
    expect(options.nth(1)).to_have_attribute("aria-selected", "true")
    page.keyboard.press("ArrowUp")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("charge")
    knob = page.get_by_role("button", name="Expand checkout")
    expect(knob).to_be_visible()
    for _ in range(12):
        if not knob.evaluate("knob => knob === document.activeElement"):
            page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Collapse checkout")).to_be_focused()
    page.reload()
    expect(box(page, "reorder")).to_be_visible()


def test_a_symbol_has_source_owners_evidence_and_impact(page):
    page.visit("symbol", name="checkout")
    expect(page.locator(".code .keyword").first).to_have_text("def")
    expect(page.locator(".intro")).to_contain_text("Owned by @acme/checkout")
    page.get_by_role("link", name="Uses", exact=True).click()
    expect(card(page, "Edges").locator(".row")).to_have_text([re.compile(r"charge.*basket.py:4.*ast resolved · 0.85")])
    page.get_by_role("button", name="Expand charge").click()
    card(page, "Edges").get_by_text("cart/basket.py:4").click()
    assert "opened=" in page.url
    expect(page.locator(".marked")).to_contain_text("return charge(total)")
    page.visit("symbol", name="log", list="impact")
    expect(page.locator("summary")).to_contain_text(["Depth 1", "Depth 2", "Depth 3", "Owners"])
    page.get_by_role("combobox", name="Depth").select_option("1")
    expect(page.locator("summary")).to_contain_text(["Depth 1"])
    expect(page.get_by_text("Depth 2", exact=True)).to_have_count(0)


def test_many_callers_are_counted_paged_and_filtered(page):
    page.visit("symbol", name="hub")
    expect(box(page, "114 more")).to_be_visible()
    page.get_by_role("button", name="Next").click()
    expect(page.locator(".pager")).to_contain_text("51\N{EN DASH}100 of 120")
    page.get_by_label("Filter by name or path").fill("CALLER_119")
    expect(card(page, "Edges").locator(".row .name")).to_have_text(["caller_119"])


def test_a_diagram_zooms_and_pans(page):
    page.visit("symbol", name="hub")
    for _ in range(5):
        page.get_by_label("Zoom in").click()
    port = page.locator(".port")
    before, area = port.evaluate("port => port.scrollTop"), port.bounding_box()
    page.mouse.move(area["x"] + area["width"] - 40, area["y"] + 20)
    page.mouse.down()
    page.mouse.move(area["x"] + area["width"] - 40, area["y"] + 80)
    page.mouse.up()
    assert port.evaluate("port => port.scrollTop") < before


def test_html_in_names_docstrings_documents_and_cells_stays_text(page):
    def stays_text(selector, text=HTML):
        expect(page.locator(selector).filter(has_text=text).first).to_be_attached()
        expect(page.locator(":is(main, #hits) :is(img, script, b:not(.tile b))")).to_have_count(0)

    page.visit("symbol", name="tricky")
    for selector in (".doc", ".code", ".trail"):
        stays_text(selector)
    page.visit("symbol", name="plain")
    stays_text(".box title", "<img src=x")
    page.locator(".box a").filter(has_text="<img").click()
    stays_text("h1", "<img src=x")
    page.visit(repo="shop", under="odd")
    stays_text(".box title")
    page.get_by_role("combobox", name="Search").fill("zebras")
    stays_text("#hits")
    page.keyboard.press("Enter")
    stays_text(".prose")
    page.visit("console", text=f"SELECT '{HTML}' AS \"{HTML}\"")
    stays_text("td")
    stays_text("th")
    page.visit("symbol", name="<img src=x onerror=alert(3)>")
    stays_text(".failure", "<img src=x onerror=alert(3)>")


def test_an_entity_shows_the_sentence_behind_a_relation(page):
    page.visit("search", q="billing serv")
    card(page, "Entities").get_by_role("link").click()
    expect(card(page, "Relations")).to_contain_text("The billing service depends on the session token system.")
    box(page, "session token system").click()
    expect(page.locator("h1")).to_have_text("session token system")


def test_flows_open_close_and_mark_what_leads_nowhere(page):
    page.visit("flows")
    expect(page.locator('.box[data-kind="table"]')).to_contain_text("orders")
    page.get_by_role("button", name="Collapse GET /api/orders").click()
    page.reload()
    expect(page.locator(".box")).to_have_count(2)
    page.get_by_role("link", name="Backend").click()
    page.locator("aside").get_by_text("POST /api/orders").click()
    expect(box(page, "OrderController.place")).to_be_visible()
    page.get_by_role("link", name="Frontend").click()
    expect(box(page, "/gone")).to_have_attribute("data-mark", "fault")
    expect(box(page, "/secret")).to_contain_text("unreachable")
    expect(page.locator("aside")).to_contain_text("1 dangling")


def test_history_compares_two_days(page):
    page.visit("history", containing="cart")
    expect(page.locator("tr", has_text="refund")).to_contain_text("removed")
    page.get_by_label("to", exact=True).select_option("2024-01-01")
    page.get_by_label("From").select_option("2024-01-02")
    expect(page.locator("tr", has_text="refund")).to_contain_text("added")
    page.get_by_role("link", name="Edges (").click()
    expect(page.locator("tr", has_text="calls")).to_contain_text(re.compile("removed.*reorder.*checkout"))


def test_the_console_runs_both_languages_and_only_reads(page):
    page.visit("console")
    page.get_by_label("Query").fill("SELECT 9007199254740993 AS big, count(*) AS n FROM calls WHERE callee = 'hub'")
    page.keyboard.press("Control+Enter")
    expect(page.locator("td")).to_have_text(["9007199254740993", "120"])
    assert "9007199254740993" in page.url
    page.get_by_label("Query").fill("CREATE TABLE t AS SELECT 1")
    page.get_by_role("button", name="Run").click()
    expect(page.get_by_role("alert")).to_be_visible()
    page.get_by_role("link", name="Cypher").click()
    page.get_by_role("link", name="Which functions have the most callers?").click()
    expect(page.locator("tbody tr").first).to_have_text("shophub120")
    page.get_by_role("link", name="Schema").click()
    page.get_by_label("Filter by view or column").fill("resolved_share")
    expect(page.locator("summary")).to_have_text(["coverage"])


def test_a_new_build_outdates_the_links_and_a_lost_source_is_told(page, served):
    served.index({"acme/Late.java": "package acme; class Late { void comer() {} }"}, repo="orders-api")
    shutil.rmtree(served.folder / "orders-api")
    page.visit("symbol", name="Late.comer")
    expect(card(page, "Source")).to_contain_text("The source is not at hand")
    page.visit("flows")
    expect(page.locator(".banner")).to_contain_text("codelake link acme")
    page.visit()
    expect(page.locator("aside")).to_contain_text("outdated")


def test_the_theme_is_kept_and_an_unknown_view_says_so(page):
    page.visit("nowhere")
    expect(page.locator("h1")).to_have_text("Not found")
    page.get_by_label("Switch between light and dark").click()
    page.reload()
    expect(page.locator("html")).to_have_css("color-scheme", "dark")
