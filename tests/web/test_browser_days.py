"""Chromium walks the views that show change over time, dependencies, hotspots and rules."""

import re
import tomllib

import pytest
from playwright.sync_api import expect

from tests.web.browsing import card, serving, settled
from tests.web.migration import DAYS, migration

FIRST, SECOND, LAST = DAYS


@pytest.fixture(scope="module")
def served(browser, tmp_path_factory):
    space = migration(tmp_path_factory.mktemp("days"))
    with serving(browser, space):
        yield space


def click_point(within, series, day):
    """The chart takes the click, and finds the nearest point."""
    within.locator(f'circle[data-series="{series}"][data-day="{day}"]').click(force=True)


def test_a_point_of_a_trend_lists_its_rows_which_lead_to_that_day(page):
    page.visit("trends", at=LAST)
    page.get_by_role("link", name="Functions", exact=True).click()
    page.get_by_role("link", name="Language").click()
    expect(page.locator(".legend button")).to_have_text(["python5\N{MINUS SIGN}1", "typescript1"])
    click_point(page, "python", FIRST)
    rows = card(page, f"Functions on {FIRST}")
    expect(rows.locator(".name")).to_have_text(["checkout", "old", "new", "main", "refund", "charge"])
    page.reload()
    expect(page.locator("circle.picked")).to_have_attribute("data-day", FIRST)
    rows.get_by_role("link", name="refund").click()
    expect(page.locator(".code")).to_contain_text("def refund()")
    expect(page.locator("#past")).to_contain_text(FIRST)


def test_the_call_sites_of_a_picked_symbol_by_keyboard_and_how_to_save_them(page):
    page.visit("trends", measure="call_sites", by="none", at=LAST)
    page.get_by_label("The symbol that is called").fill("ne")
    page.get_by_role("link", name="corp/api.py:1").click()
    expect(page.locator("h2").first).to_have_text("Call sites of new")
    expect(page.locator("circle")).to_have_count(4)
    page.get_by_role("application").press("End")
    expect(page.locator(".tip")).to_have_text(f"3all{LAST}")
    page.keyboard.press("Enter")
    card(page, f"Call sites on {LAST}").get_by_role("link", name="pay/cards.py:5").click()
    expect(page.locator(".marked")).to_contain_text("new()")
    page.go_back()
    page.get_by_text("Show this on the overview").click()
    (saved,) = tomllib.loads(page.locator(".saving pre").inner_text())["trends"].values()
    assert (saved["measure"], saved["by"], len(saved["symbol"])) == ("call_sites", "none", 64)


def test_an_ambiguous_name_and_a_missing_file_offer_where_to_go(page):
    page.visit("trends", measure="call_sites", symbol="main")
    page.get_by_role("link", name="tool/cli.js:1").click()
    expect(page.locator("h2").first).to_have_text("Call sites of main by repository")
    page.visit("file", repo="shop", path="pay/undo.py", at=FIRST)
    page.get_by_role("link", name="last there on").click()
    expect(page.locator("h1")).to_have_text("pay/undo.py")


def test_a_lake_without_a_current_build_opens_on_its_last_day(page):
    page.route("**/api/days?*", lambda call: call.fulfill(json={"days": DAYS[::-1], "has_current": False}))
    page.visit()
    expect(page.locator(".heading")).to_contain_text(f"Built for {LAST}")
    expect(page.get_by_label("Day", exact=True).locator("option")).to_have_text(DAYS[::-1])


def test_a_measured_trend_fills_in(page):
    page.visit("trends", measure="tested_share", repo="shop", at=LAST)
    expect(page.locator("circle")).to_have_count(4)
    expect(page.locator("progress")).to_be_hidden()
    expect(page.locator(".legend")).to_have_text("shop20.0%+20.0 points")
    click_point(page, "shop", SECOND)
    expect(card(page, f"Untested functions on {SECOND}").locator(".row")).to_have_count(5)
    page.locator(".legend button").click()
    expect(page.locator(".frame")).to_have_text("Every line is hidden")


def test_saved_trends_are_on_the_overview_and_lead_to_their_rows(page):
    page.visit(at=LAST)
    expect(card(page, "typo")).to_contain_text("unknown measure 'line'")
    expect(card(page, "nodes").locator(".legend .name")).to_have_text(["shop", "lib"])
    click_point(card(page, "What is left of old"), "@acme/cart", SECOND)
    expect(card(page, f"Call sites on {SECOND}").locator(".tail")).to_contain_text(["basket.py:5", "basket.py:6"])


def test_a_result_with_dates_is_charted(page):
    page.visit("console", text="SELECT day, repo, node_count FROM snapshots")
    page.get_by_role("link", name="Chart").click()
    click_point(page, "lib", SECOND)
    expect(card(page, f"Rows of {SECOND}").locator("tbody tr")).to_have_count(2)


def test_the_day_is_kept_from_view_to_view(page):
    page.visit("hotspots", repo="shop")
    expect(card(page, "Riskiest functions")).to_contain_text("checkout")
    expect(card(page, "Riskiest functions")).not_to_contain_text("refund")
    page.get_by_label("Day", exact=True).select_option(FIRST)
    expect(card(page, "Riskiest functions")).to_contain_text("refund")
    for view in ("Overview", "Trends", "Dependencies", "Rules", "Flows", "History", "Console"):
        page.get_by_label("Views").get_by_role("link", name=view).click()
        expect(page.locator("h1")).to_have_text("shop" if view == "Overview" else view)
        settled(page)
        assert f"at={FIRST}" in page.url
        expect(page.locator(".failure:not(.saved *)")).to_have_count(0)
    page.get_by_label("Query").fill("SELECT count(*) FROM calls WHERE callee = 'old'")
    page.keyboard.press("Control+Enter")
    expect(page.locator("td")).to_have_text(["2"])
    page.get_by_role("combobox", name="Search").fill("refund")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("refund")
    page.get_by_label("The built day after").click()
    expect(page.locator("#past")).to_contain_text(SECOND)
    page.get_by_role("link", name="Show the latest").click()
    page.get_by_role("link", name="last there on 2024-03-03").click()
    expect(page.locator(".code")).to_contain_text("def refund()")


def test_history_shows_the_source_before_and_after(page):
    page.visit("history", repo="shop", before=FIRST, after=LAST)
    sides = page.locator(".sides")
    expect(sides.locator("del")).to_have_text(["        old()", "    return old()"])
    expect(sides.locator("ins")).to_have_text(["        new()", "    return new()"])
    before, after = (sides.locator(tag).first.bounding_box() for tag in ("del", "ins"))
    assert before["y"] == after["y"]
    assert before["x"] + before["width"] < after["x"]
    removed = page.locator(".change", has_text="refund")
    removed.get_by_role("button").click()
    page.reload()
    expect(page.locator("del")).to_have_text(["def refund(): ..."])
    page.get_by_label("From").select_option(SECOND)
    page.get_by_role("link", name="Edges (").click()
    page.locator(".change", has_text=re.compile("removed.*charge.*calls")).get_by_role("button").click()
    expect(page.locator(".sides .marked")).to_have_text("    old()")
    page.visit("history", repo="shop", before=FIRST, after=LAST, what="edge")
    page.locator(".change", has_text=re.compile("pay.cards.*owned by.*acme/risk")).get_by_role("button").click()
    expect(card(page, "What changed")).to_contain_text("The edge itself comes from CODEOWNERS:2")


def test_every_link_of_history_opens_its_symbol(page):
    links = {}
    for what in ("symbol", "edge"):
        page.visit("history", repo="shop", before=FIRST, after=LAST, what=what)
        expect(page.locator(f'[data-key="{what}"][aria-current]')).to_be_visible()
        settled(page)
        links |= dict(page.locator(".change a").evaluate_all("all => all.map(link => [link.href, link.textContent])"))
    assert {"cart.basket.refund", "corp.api.old"} < set(links.values())
    assert sum(name.endswith("main") for name in links.values()) == 1  # of the two that there are
    for address, name in links.items():
        with page.expect_response("**/api/symbol?*") as opened:
            page.goto(address)
        assert opened.value.ok, name
        assert name.startswith("2024") or name == opened.value.json()["qualified_name"]


def test_the_first_snapshot_is_compared_with_nothing(page):
    page.visit("history", repo="shop")
    page.locator("aside .row").last.click()
    expect(card(page, "What changed")).to_contain_text("This is the first snapshot")
    page.get_by_role("link", name="Look at the code as it was then").click()
    expect(page.locator(".heading")).to_contain_text(f"Built for {FIRST}")


@pytest.mark.parametrize("width", [480, 600, 901])
def test_history_fits_a_narrow_screen(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.visit("history", repo="shop", before=FIRST, after=LAST, what="edge")
    names = page.locator(".change .name")
    expect(names.filter(has_text="made_twice").first).to_be_visible()
    assert max(names.evaluate_all("all => all.map(name => name.getBoundingClientRect().height)")) < 25
    around = card(page, "What changed").bounding_box()
    for picker in card(page, "What changed").locator("select").all():
        own = picker.bounding_box()
        assert around["x"] < own["x"] < own["x"] + own["width"] < around["x"] + around["width"]


def test_a_package_has_versions_users_and_exposures(page):
    page.visit("dependencies")
    expect(page.locator("main .row")).to_have_text(
        [re.compile("pyyaml.*1 advisory.*5.3.*6.0.*lib.*shop"), re.compile("not pinned")]
    )
    page.get_by_role("link", name="Several versions (1)").click()
    expect(page.locator("main .row")).to_have_count(1)
    page.locator("main .row").click()
    expect(card(page, "Versions").locator("strong")).to_have_text(["5.3", "6.0"])
    expect(card(page, "Exposures")).to_contain_text(re.compile("OSV-1.*imported.*shop has 5.3 · fixed in 5.4"))
    card(page, "Used by").get_by_role("link", name="charge").click()
    expect(page.locator(".marked")).to_contain_text("yaml.load(text)")
    page.visit("package", ecosystem="pypi", name="requests")
    expect(card(page, "Used by")).to_contain_text("No code is known to import it")


def test_the_treemap_sizes_by_lines_and_drills_down_to_a_function(page):
    page.visit("hotspots", repo="shop")
    areas = {name: page.get_by_label(f"{name}: ").bounding_box() for name in ("cart", "tool")}
    cart, tool = (area["width"] * area["height"] for area in areas.values())
    assert cart / tool == pytest.approx(5 / 3, rel=0.02)
    expect(card(page, "Riskiest functions").locator("tbody tr").first.locator(".number")).to_have_text(
        ["6", "3", "2", "4"]
    )
    page.get_by_label("cart/basket.py: 5 lines, risk 6 in checkout").click()
    page.get_by_label("checkout: 4 lines").click()
    expect(page.locator("h1")).to_have_text("checkout")


def test_a_violation_leads_to_its_site_and_a_past_day_is_evaluated(page):
    page.visit("rules")
    expect(page.locator("aside .row")).to_have_text(["All rules2", "pay-stands-alone2", "undo-is-purekept"])
    page.locator("aside").get_by_text("pay-stands-alone").click()
    expect(card(page, "Violations")).to_contain_text("Payments are sold on their own.")
    page.get_by_role("link", name="pay/undo.py:4").click()
    expect(page.locator(".marked")).to_contain_text("checkout(0)")
    page.visit("rules", at=FIRST)
    expect(page.locator("aside .row")).to_have_text(["All rules0", "undo-is-pureerror", "pay-stands-alonekept"])
    expect(card(page, "Violations")).to_contain_text("No violation of 1 rule was found")
