"""Serves a lake as a user does, and finds things on the page."""

import re
import signal
from contextlib import contextmanager

from tests.processes import started, until

TOKEN = "a-token-for-this-test"


@contextmanager
def serving(browser, space):
    """Gives the workspace a `url`, and a `visitor` who has the token."""
    with started(space, "serve", "--port", 0, "--token", TOKEN) as server:
        space.url = until(lambda: re.search(r"http://[\d.:]+/", server.said()))[0]
        space.visitor = browser.new_context(permissions=["clipboard-read", "clipboard-write"])
        assert space.visitor.request.get(f"{space.url}?token={TOKEN}").ok
        yield
        space.visitor.close()
        server.send_signal(signal.SIGINT)
        assert server.wait() == 128 + signal.SIGINT
        assert "Traceback" not in server.said()
        assert TOKEN not in server.said()


def box(page, name):
    return page.locator(".box").filter(has=page.get_by_label(f"{name}, "))


def card(page, title):
    return page.locator("section").filter(has=page.get_by_role("heading", name=title, exact=True))


def settled(page):
    page.wait_for_function("() => !document.querySelector('[aria-busy]')")


def is_in_sight(element):
    area, screen = element.bounding_box(), element.page.viewport_size
    return 0 <= area["x"] <= screen["width"] - area["width"] and 0 <= area["y"] <= screen["height"] - area["height"]
