from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.servers import program

expect.set_options(timeout=60_000)  # only so that a fault cannot hang the suite


@pytest.fixture(scope="module")
def browser():
    """It ends with the module: Playwright keeps an event loop in this thread, which other tests could not bear."""
    chromium = program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(served):
    """`visit` opens a view. No script may fail, break the policy, open a dialog or load from elsewhere."""
    page, faults = served.visitor.new_page(), []
    page.set_default_timeout(60_000)
    page.on("pageerror", faults.append)
    page.on("dialog", faults.append)
    page.on("console", lambda said: "status of 4" in said.text or faults.append(said.text))
    page.on("request", lambda request: request.url.startswith(served.url) or faults.append(request.url))
    page.visit = lambda view="", /, **values: page.goto(f"{served.url}#/{view}?{urlencode(values)}")
    yield page
    page.close()
    assert faults == []
