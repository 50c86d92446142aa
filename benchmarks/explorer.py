"""Time each view of a running explorer in Chromium: `python benchmarks/explorer.py URL VIEW...`.

A view is what follows `#/` in its address; `/TEXT` types into the search box. A run ends with the first frame in which
nothing is loading. It starts with the link or key in an open page, or with the opening of a tab without a cache. The
server remembers some answers, so the first run is given apart.
"""

import shutil
import statistics
import sys

from playwright.sync_api import sync_playwright

RUNS = 3
SCREEN = {"width": 1440, "height": 900}
DRAWN = '(wanted) => document.querySelector(wanted) && !document.querySelector("[aria-busy]") && performance.now()'
GO = '(view) => { document.querySelector("main").replaceChildren(); location.hash = view; return performance.now(); }'


def drawn(page, selector="main h1"):
    end = page.wait_for_function(DRAWN, arg=selector).json_value()
    assert not page.locator(".failure").count(), page.locator(".failure").all_inner_texts()
    return end


def in_new_tab(browser, url, view):
    with browser.new_page(viewport=SCREEN) as page:
        page.goto(f"{url}#/{view}", wait_until="commit")
        return drawn(page)


def in_open_page(browser, url, view):
    with browser.new_page(viewport=SCREEN) as page:
        page.goto(f"{url}#/nowhere")
        start = drawn(page)
        if view.startswith("/"):
            page.fill("#search", view[1:])
            return drawn(page, "#hits > *") - start
        start = page.evaluate(GO, f"#/{view}")
        return drawn(page) - start


if __name__ == "__main__":
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for wanted in sys.argv[2:]:
            ways = [in_open_page] if wanted.startswith("/") else [in_open_page, in_new_tab]
            first = in_open_page(chromium, sys.argv[1], wanted)
            medians = {way: statistics.median(way(chromium, sys.argv[1], wanted) for _ in range(RUNS)) for way in ways}
            print(f"first {first:4.0f} ms ", end=" ")
            print(*(f"{way.__name__} {median:4.0f} ms " for way, median in medians.items()), wanted, flush=True)
