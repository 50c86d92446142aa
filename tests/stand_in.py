"""An HTTP server on loopback that stands in for GitHub's and GitLab's APIs, and for a webhook."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode, urlsplit

TOKEN = "t0ken-of-the-test"


class Request(NamedTuple):
    path: str
    query: dict
    authorization: str | None
    body: dict | None


class StandIn:
    def __init__(self):
        self.url = None
        self.requests = []
        self.pages = {}  # by path: a list is paged, a number is a status, and anything else is the body
        self.scripted = []  # (status, headers, body) of the next responses; None lets one through

    def respond(self, request):
        if self.scripted and (response := self.scripted.pop(0)):
            return response
        content = self.pages.get(request.path, 404 if request.body is None else 200)
        if isinstance(content, int):
            return content, {}, {}
        if not isinstance(content, list):
            return 200, {}, content
        page, size = int(request.query.get("page", 1)), min(100, int(request.query.get("per_page", 30)))
        link = f'<{self.url}{request.path}?{urlencode(request.query | {"page": page + 1})}>; rel="next"'
        return 200, {"Link": link} if page * size < len(content) else {}, content[(page - 1) * size : page * size]


@contextlib.contextmanager
def serving():
    stand_in = StandIn()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            url, sent = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
            request = Request(
                url.path, dict(parse_qsl(url.query)), self.headers["Authorization"], json.loads(sent) if sent else None
            )
            stand_in.requests.append(request)
            status, headers, body = stand_in.respond(request)
            self.send_response_only(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        do_POST = do_GET

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        stand_in.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield stand_in
        finally:
            server.shutdown()


def as_hosts(stand_in, monkeypatch):
    """Point both hosts at the stand-in, so that no test can reach a real one."""
    for name in ("GH_HOST", "GITLAB_HOST"):
        monkeypatch.setenv(name, stand_in.url)
    for name in ("GH_ENTERPRISE_TOKEN", "GITLAB_TOKEN"):
        monkeypatch.setenv(name, TOKEN)
    for name in ("GITHUB_ENTERPRISE_TOKEN", "GITLAB_ACCESS_TOKEN", "GH_TOKEN", "GITHUB_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("no_proxy", "*")


def on_github(number, name, owner="acme", **fields):
    urls = {"clone_url": f"https://example.test/{owner}/{name}.git", "ssh_url": f"git@example.test:{owner}/{name}.git"}
    return {"id": number, "full_name": f"{owner}/{name}", "size": 9, "fork": False, **urls, **fields}


def on_gitlab(number, path, **fields):
    urls = {
        "http_url_to_repo": f"https://example.test/{path}.git",
        "ssh_url_to_repo": f"ssh://git@example.test:2222/{path}.git",
    }
    return {"id": number, "path_with_namespace": path, **urls, **fields}
