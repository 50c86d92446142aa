"""URL sources, over git's own HTTP backend on loopback, behind a password."""

import base64
import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import duckdb
import pytest

SECRET = "opensesame4711"
TOKEN = base64.b64encode(f"dev:{SECRET}".encode()).decode()


class GitBackend(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if (offered := self.headers.get("Authorization")) != f"Basic {TOKEN}" or self.server.locked:
            status = "403 Forbidden" if offered else "401 Unauthorized"
            head = f"HTTP/1.0 {status}\r\nWWW-Authenticate: Basic\r\nContent-Type: text/plain"
            self.wfile.write(f"{head}\r\n\r\nrefused {offered}\n".encode())
            return
        path, _, query = self.path.partition("?")
        self.server.contacts += path.endswith("/info/refs")
        request = {
            "GIT_PROJECT_ROOT": str(self.server.root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "REQUEST_METHOD": self.command,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
        }
        done = subprocess.run(["git", "http-backend"], input=body, env=os.environ | request, capture_output=True)
        self.wfile.write(b"HTTP/1.0 200 OK\r\n" + done.stdout)

    do_POST = do_GET


@pytest.fixture
def server(space, monkeypatch):
    space.commit({"api/main.py": "def serve(): ...\n", "web/app.py": "def show(): ...\n"})
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(space.folder / "gitconfig"))
    with HTTPServer(("127.0.0.1", 0), GitBackend) as served:
        served.root, served.locked, served.contacts = space.folder, False, 0
        served.host = f"127.0.0.1:{served.server_port}"
        served.url = f"http://{served.host}/shop"
        threading.Thread(target=served.serve_forever, args=(0.01,)).start()
        yield served
        served.shutdown()


def use_helper(space, server):
    (space.folder / "credentials").write_text(f"http://dev:{SECRET}@{server.host}\n")
    space.git("config", "--global", "credential.helper", f"store --file={space.folder / 'credentials'}")


def use_rewrite(space, server, user=f"dev:{SECRET}"):
    space.git("config", "--global", f"url.http://{user}@{server.host}/.insteadOf", f"http://{server.host}/")


def assert_no_secret(space, *outcomes):
    texts = [outcome.out + outcome.err for outcome in outcomes]
    for file in filter(os.path.isfile, space.lake.rglob("*")):
        is_table = file.suffix == ".parquet"
        texts.append(repr(duckdb.read_parquet(str(file)).fetchall() if is_table else file.read_bytes()))
    assert not [text for text in texts if SECRET in text or TOKEN in text]


@pytest.mark.parametrize("sign_in", [use_helper, use_rewrite])
def test_a_branch_and_subfolder_are_fetched_and_the_password_is_kept_nowhere(space, server, sign_in):
    sign_in(space, server)
    space.git("switch", "-qc", "next")
    space.commit({"api/new.py": "x = 1\n"})
    space.git("switch", "-q", "main")
    typed = f"http://dev:{SECRET}@{server.host}/shop"
    added = space.run("source", "add", typed, "--branch", "next", "--subfolder", "api")
    assert f"{server.host}/shop//api@next" in added.err

    space.git("switch", "-q", "next")
    space.commit({"api/later.py": "y = 1\n"}, "2024-01-02T12:00:00+00:00")
    space.git("switch", "-q", "main")
    server.contacts = 0
    filled = space.run("backfill", "--from", "2024-01-01", "--to", "2024-01-03")
    assert server.contacts == 2  # one fetch, and one look at the default branch
    assert set(space.sql("SELECT path FROM files", "--at", "2024-01-02")) == {("main.py",), ("new.py",), ("later.py",)}

    server.locked = True
    refused = space.attempt("backfill", "--from", "2024-01-04", "--to", "2024-01-04")
    assert refused.code == 3 and f"cannot fetch {server.url}" in refused.err and "403" in refused.err
    assert_no_secret(space, added, filled, refused, space.run("source", "list"))


def test_a_token_that_git_would_print_is_left_out(space, server):
    use_rewrite(space, server, user=SECRET)
    refused = space.attempt("source", "add", server.url)
    assert refused.code == 3 and "cannot fetch" in refused.err
    assert_no_secret(space, refused)
    assert not space.rows("source", "list")


def test_a_server_that_has_gone_silent_is_given_up(space, server, monkeypatch):
    monkeypatch.setenv("GIT_HTTP_LOW_SPEED_TIME", "1")
    server.shutdown()  # its socket still takes connections
    outcome = space.attempt("source", "add", server.url)
    assert outcome.code == 3 and "was silent" in outcome.err


def test_the_mirror_follows_a_renamed_default_branch_and_rewritten_history(space, server):
    use_helper(space, server)
    space.run("source", "add", server.url)
    space.git("switch", "-q", "--orphan", "trunk")
    commit = space.commit({"only.py": "x = 1\n"})
    space.git("branch", "-D", "main")
    assert space.rows("backfill", "--from", "2024-01-01", "--to", "2024-01-01")[0]["commit"] == commit
