"""Time each view of a running explorer in Chromium: `python benchmarks/explorer.py URL VIEW...`.

A view is what follows `#/` in its address; `/TEXT` types into the search box. Each run opens a new tab without a cache,
and lasts from the start of the navigation, or the last key, until a frame is drawn in which nothing is loading.
"""

import shutil
import statistics
import sys

from playwright.sync_api import sync_playwright

RUNS = 5
DRAWN = (
    """(selector) => document.querySelector(selector) && !document.querySelector("[aria-busy]") && performance.now()"""
)


def milliseconds(browser, url, view):
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    is_search = view.startswith("/")
    page.goto(f"{url}#/{'' if is_search else view}", wait_until="commit")
    start, end = 0, page.wait_for_function(DRAWN, arg="main h1, main .failure").json_value()
    if is_search:
        start = page.evaluate("performance.now()")
        page.fill("#search", view[1:])
        end = page.wait_for_function(DRAWN, arg="#hits > *").json_value()
    assert not page.locator(".failure").count(), page.locator(".failure").all_inner_texts()
    page.close()
    return end - start


if __name__ == "__main__":
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for wanted in sys.argv[2:]:
            times = [milliseconds(chromium, sys.argv[1], wanted) for _ in range(RUNS)]
            print(f"median {statistics.median(times):5.0f} ms  first {times[0]:5.0f} ms  {wanted}")
