"""One server, as a user starts it, and one Chromium walk the views of the current builds."""

import csv
import io
import re
import shutil

import pyarrow.parquet as pq
import pytest
from playwright.sync_api import expect

from tests.projects.test_flows import ORDERS, WEB
from tests.web.browsing import box, card, is_in_sight, serving, settled
from tests.workspace import Workspace

HTML = "<img src=x onerror=alert(1)><b>&amp;\\N"
FIRST_DAY = {
    "CODEOWNERS": "cart/ @acme/checkout\n",
    "cart/basket.py": """\
        from pay.cards import charge

        def checkout(total):
            return charge(total)

        def refund(): ...
        """,
    "pay/cards.py": "def charge(total):\n    return log(total)\n\ndef log(total): ...\n",
    "README.md": "# The shop\n",
    "logo.png": b"\x89PNG\0",
}
SECOND_DAY = {
    "cart/basket.py": FIRST_DAY["cart/basket.py"].replace("def refund(): ...", "def reorder(): checkout(1)"),
    "crowd/many.py": "def hub(): ...\n" + "".join(f"def caller_{number}(): hub()\n" for number in range(120)),
    "crowd/top.py": "def bottom(): ...\ndef middle(): bottom()\n"
    + "".join(f"def top_{n}(): middle()\n" for n in range(9)),
    **{f"wide/a_rather_long_name_{n}.py": "from wide.base import base\ndef part(): base()\n" for n in range(12)},
    "wide/base.py": "def base(): ...\n",
    f"odd/{HTML}.py": f'def tricky():\n    r"""{HTML}</pre><script>alert(2)</script>"""\n',
    "odd/calls.js": f"class Odd {{ {HTML!r}() {{ plain(); }} }}\nfunction plain() {{}}\n",
}
NOTES = {
    "plan.txt": f"The billing service depends on the session token system.\n\nBeware of {HTML} in zebras.\n",
    "callers.md": "Every caller goes through `cart/basket.py` first.\n"
    + "\n" * 300
    + "Physicians treat sick patients.\n",
}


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
    space.run("link", "quiet", "orders-api")
    space.run("docs", "add", space.write(NOTES, "notes"))
    space.run("docs", "index")
    with serving(browser, space):
        yield space


def test_the_overview_tells_the_health_and_drills_down_to_a_file(page):
    page.visit(repo="shop", under="/")
    expect(page.locator(".tiles")).to_contain_text("since 2024-01-01")
    expect(page.locator("aside")).to_contain_text("acme")
    page.get_by_text("no extractor reads this kind of file").click()
    expect(page.get_by_role("link", name="logo.png")).to_be_visible()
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
    page.visit("rules")
    expect(page.locator("h1")).to_have_text("Rules")
    page.keyboard.type("/cha")
    options = page.locator("#hits").get_by_role("option")
    expect(options.locator(".name").first).to_have_text("charge")
    page.keyboard.press("ArrowDown")
    expect(options.nth(1)).to_have_attribute("aria-selected", "true")
    page.keyboard.press("ArrowUp")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("charge")
    knob = page.get_by_role("button", name="Expand checkout")
    expect(knob).to_be_visible()
    for _ in range(14):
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
    card(page, "Mentions").get_by_role("link").click()
    expect(page.locator("mark")).to_have_text("The billing service depends on the session token system.")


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


@pytest.mark.parametrize("view", ["full", "backend", "frontend"])
def test_each_flow_lists_the_loose_ends_or_says_that_there_are_none(page, view):
    page.visit("flows", project="acme", view=view)
    ends = page.get_by_label("Loose ends")
    expect(ends.locator("summary")).to_have_text(["Dead links1", "Unreachable pages1"])
    expect(ends).to_contain_text("Calls without a routeNone among 2 HTTP calls")
    ends.get_by_text("Unreachable pages").click()
    ends.get_by_role("link", name="/secret", exact=True).click()
    expect(page.locator("h1")).to_have_text("src/app/secret/page.tsx")
    page.visit("flows", project="quiet", view=view)
    expect(ends).to_contain_text("Dead linksNo page is known")
    page.visit("flows", project="quiet", at="2024-01-01")
    expect(page.locator(".empty")).to_contain_text("No repository of quiet has a build on that day")


def test_a_dangling_box_takes_the_focus_and_leads_to_its_line(page):
    page.visit("flows", project="acme", view="frontend")
    box(page, "/gone").locator("a").focus()
    page.keyboard.press("Enter")
    expect(page.locator(".marked")).to_contain_text('href="/gone"')
    page.go_back()
    expect(page.locator("h1")).to_have_text("Flows")


def test_a_skipped_file_is_found_with_its_reason(page):
    page.visit("search", q="readme.md")
    first = page.locator("main section").first.locator(".row")
    expect(first).to_have_text([re.compile("README.md.*skipped.*shop.*no extractor reads")])
    first.click()
    expect(page.locator("dl")).to_contain_text("Reasonno extractor reads this kind of file")
    page.get_by_role("link", name="Show its folder on the map").click()
    expect(box(page, "cart/")).to_be_visible()


def test_documents_are_found_by_meaning_beside_many_symbols_and_open_at_their_text(page):
    page.visit("search", q="caller")
    expect(page.get_by_role("link", name="Symbols (100+)")).to_be_visible()
    assert is_in_sight(card(page, "Documents").locator(".row").first)
    page.visit("search", q="doctors cure ill people")
    expect(card(page, "Documents").locator(".row")).to_contain_text(["callers.md"])
    page.visit("search", q="physicians")
    card(page, "Documents").locator(".row").click()
    expect(page.locator("mark")).to_contain_text("Physicians treat sick")
    assert is_in_sight(page.locator("mark"))
    page.visit("search", q="qzxvw")
    expect(page.locator(".empty")).to_have_text("Nothing matches")


def test_the_node_of_a_document_is_no_hit_of_its_own_and_its_page_has_the_text(page):
    page.visit("search", q="callers.md")
    expect(card(page, "Documents")).to_contain_text("callers.md")
    expect(page.locator('[data-kind="document"]')).to_have_count(0)
    page.visit("symbol", name="cart/basket.py", list="in")
    card(page, "Edges").get_by_role("link", name="notes/callers.md").first.click()
    expect(card(page, "Source")).to_contain_text("Every caller goes through")


@pytest.mark.parametrize("width", [360, 683, 1000])
def test_the_results_below_the_search_box_stay_on_the_screen(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.visit("rules")
    page.get_by_role("combobox", name="Search").fill("charge")
    expect(page.locator("#hits .name").first).to_have_text("charge")
    assert is_in_sight(page.locator("#hits"))


@pytest.mark.parametrize("width", [480, 1366])
def test_a_map_opens_with_every_box_in_sight(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.visit(repo="shop", under="wide")
    expect(page.locator(".box")).to_have_count(13)
    hidden = "port => [port.scrollWidth - port.clientWidth, port.scrollHeight - port.clientHeight]"
    assert page.locator(".port").evaluate(hidden) == [0, 0]


def test_the_rest_of_a_box_is_listed_while_the_boxes_stay_open(page):
    page.visit("symbol", name="bottom")
    page.get_by_role("button", name="Expand middle").click()
    box(page, "3 more").click()
    expect(card(page, "Edges")).to_contain_text("Those of middle")
    expect(card(page, "Edges").locator(".row")).to_have_count(9)
    expect(page.get_by_role("button", name="Collapse middle")).to_be_attached()
    page.get_by_role("link", name="Back to bottom").click()
    expect(card(page, "Edges").locator(".row .name")).to_have_text(["middle"])


def test_after_back_the_filter_box_shows_the_filter_that_is_applied(page):
    page.visit("symbol", name="hub")
    page.get_by_role("link", name="Used by").click()
    page.get_by_label("Filter by name or path").fill("caller_119")
    expect(card(page, "Edges").locator(".row")).to_have_count(1)
    page.go_back()
    expect(card(page, "Edges").locator(".row")).to_have_count(50)
    expect(page.get_by_label("Filter by name or path")).to_have_value("")


@pytest.mark.parametrize(
    ("view", "route", "wanted"), [("", "repository", ".tiles"), ("console", "reference", "aside .row")]
)
def test_trying_again_recovers(page, view, route, wanted):
    page.route(f"**/api/{route}?*", lambda call: call.fulfill(status=409, json={"detail": "not now"}), times=1)
    page.visit(view)
    page.get_by_role("button", name="Try again").first.click()
    expect(page.locator(wanted).first).to_be_visible()
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_name_of_several_symbols_offers_each(page):
    page.visit("symbol", name="part")
    expect(page.get_by_role("alert")).to_contain_text("names 12 symbols")
    page.get_by_role("link", name="wide/a_rather_long_name_7.py").click()
    expect(card(page, "Source")).to_contain_text("a_rather_long_name_7.py:2")


def test_the_console_keeps_what_was_typed_and_back_visits_each_run(page):
    page.visit("console")
    editor = page.get_by_label("Query")
    expect(editor).to_be_focused()
    for number in (1, 2):
        editor.fill(f"SELECT {number} AS n")
        page.keyboard.press("Control+Enter")
        expect(page.locator("td")).to_have_text([str(number)])
    page.go_back()
    expect(page.locator("td")).to_have_text(["1"])
    editor.fill("SELECT half a thought")
    for language in ("Cypher", "SQL"):
        page.get_by_role("link", name=language, exact=True).click()
        expect(editor).to_have_value(re.compile("^MATCH" if language == "Cypher" else "half a thought"))
    page.get_by_role("link", name="Rules", exact=True).click()
    expect(page.locator("h1")).to_have_text("Rules")
    page.get_by_role("link", name="Console").click()
    expect(editor).to_have_value("SELECT half a thought")
    settled(page)
    page.get_by_role("link", name="How much is written in each language").click()
    expect(editor).to_have_value(re.compile("FROM files"))
    page.get_by_role("button", name="Back to what you typed").click()
    expect(editor).to_have_value("SELECT half a thought")
    page.get_by_role("link", name="Recent").click()
    expect(page.locator("aside .row")).to_have_text(["SELECT half a thought", "SELECT 2 AS n", "SELECT 1 AS n"])
    page.locator("#skip").press("Enter")
    expect(editor).to_be_focused()


def test_a_mistake_in_a_query_is_pointed_at(page):
    page.visit("console", text="SELECT '名' AS a,\n       nope FROM nodes")
    expect(page.get_by_role("alert")).to_contain_text("(line 2, column 8)")
    expect(page.locator(".mistake mark")).to_have_text("nope")
    assert page.get_by_label("Query").evaluate("box => box.value.slice(box.selectionStart, box.selectionEnd)") == "nope"


def test_a_result_is_copied_and_downloaded_whole(page):
    page.visit("console", text="SELECT range AS n, '=1+' || range AS formula, 'a' || chr(9) AS tab FROM range(12000)")
    expect(page.locator(".result header")).to_contain_text("Over 10,000 rows")

    def downloaded(name):
        with page.expect_download() as download:
            page.get_by_role("button", name=name).click()
        return download.value.path()

    def pasted():
        return list(csv.reader(io.StringIO(page.evaluate("navigator.clipboard.readText()")), "excel-tab"))

    last = ["11999", "'=1+11999", "a\t"]
    rows = list(csv.reader(io.StringIO(downloaded("Download CSV").read_text())))
    assert (len(rows), rows[0], rows[-1]) == (12_001, ["n", "formula", "tab"], last)
    assert pq.read_table(downloaded("Download Parquet")).to_pylist()[11_999:] == [
        {"n": 11_999, "formula": "=1+11999", "tab": "a\t"}
    ]
    page.get_by_role("button", name="Copy").click()
    expect(page.locator(".result")).to_contain_text("Copied every row.")
    assert pasted() == rows

    cells = page.locator("td").all()[:6]
    cells[5].scroll_into_view_if_needed()
    start, end = cells[0].bounding_box(), cells[5].bounding_box()
    page.mouse.move(start["x"] + 2, start["y"] + 12)
    page.mouse.down()
    page.mouse.move(end["x"] + end["width"] - 20, end["y"] + 12, steps=3)
    page.mouse.up()
    page.keyboard.press("Control+c")
    assert pasted() == rows[1:3]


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
