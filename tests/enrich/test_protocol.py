"""What is made of a server's answers and of its failures, shown with a server that follows a script."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.processes import started, until
from tests.workspace import COMMAND

FAKE = str(Path(__file__).with_name("fake_server.py"))
CALLS = """
SELECT s.line, t.symbol, provenance FROM sites s JOIN edges USING (edge_hash) JOIN nodes t ON node_hash = target_hash
WHERE edge_type = 'calls' AND s.path = 'use.py' ORDER BY ALL
"""
LIBRARY = """\
class A:
    def __init__(self): ...
    def run(self): ...
class B:
    def run(self): ...
class C(A): ...
def view(view):
    return view
def one(): ...
def two(): ...
"""
A, A_INIT, A_RUN, B_RUN, C = "lib.py:1:6", "lib.py:2:8", "lib.py:3:8", "lib.py:5:8", "lib.py:6:6"
PARAMETER, IMPORT, ONE = "lib.py:7:9", "use.py:2:16", "lib.py:9:4"
# Each line of use.py, what the server answers there, and the edge that it must end with.
CASES = [
    ("x.run()", [B_RUN], ("B.run", "lsp_resolved")),  # added
    ("a.run()", [B_RUN], ("B.run", "lsp_resolved")),  # replaced, at this site only
    ("a.run()", [], ("A.run", "ast_resolved")),
    ("a.run()", [B_RUN, "outside/x.py:1:0"], ("A.run", "ast_resolved")),
    ("a.run()", "error", ("A.run", "ast_resolved")),
    ("x.run()", [A_RUN, B_RUN], None),
    ("x.view()", [PARAMETER], None),
    ("x.one()", [IMPORT], None),
    ("two()", ["outside/x.py:1:0"], None),  # contradicted
    ("one()", [ONE], ("one", "lsp_resolved")),  # confirmed
    ("one()", [], ("one", "lsp_resolved")),  # one relation stays one edge
    ("x.A()", [A], ("A.__init__", "lsp_resolved")),
    ("x.C()", [C, A_INIT], ("C", "lsp_resolved")),  # never the inherited constructor
]
FIRST = 4
USE = "import lib\nfrom lib import one, two\ndef use(x, a: lib.A):\n" + "".join(f"    {case[0]}\n" for case in CASES)
FILES = {"lib.py": LIBRARY, "use.py": USE}


def configure(space, behaviour="fine", answers=(), seconds=60, files=FILES):
    space.write(files)
    space.lake.mkdir(exist_ok=True)
    lines = [
        "[language_servers.fake]",
        f"command = {json.dumps([sys.executable, FAKE, str(space.folder), behaviour])}",
        'extensions = { py = "python" }',
        f"request_seconds = {seconds}\nstartup_seconds = {seconds}",
        "[language_servers.fake.settings.fake.answers]",
        *(f"{line} = {json.dumps(places)}" for line, places in answers),
    ]
    space.run("source", "add", space.repo, "--enrich", "--enrich-concurrency", "3", "--skip-blame")
    with (space.lake / "codelake.toml").open("a") as file:
        print(*lines, sep="\n", file=file)


def all_ended(space):
    def alive(pid):
        try:
            return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    pids = [int(pid) for pid in (space.folder / "pids").read_text().split()]
    return len(pids) == 2 and until(lambda: not any(map(alive, pids)))


def test_resolutions_confirm_replace_and_add_edges_site_by_site(space):
    configure(space, answers=[(line, case[1]) for line, case in enumerate(CASES, FIRST)])
    said = space.index().err
    assert space.sql(CALLS) == [(line, *case[2]) for line, case in enumerate(CASES, FIRST) if case[2]]
    open_ = [(line,) for line, case in enumerate(CASES, FIRST) if not case[2]]
    assert space.sql("SELECT line FROM unresolved WHERE path = 'use.py' ORDER BY ALL") == open_
    assert space.sql("FROM edges SELECT source_hash, target_hash, edge_type GROUP BY ALL HAVING count(*) > 1") == []
    assert "no can do" in said
    assert (space.folder / "asked").read_text().split()[1:7] == ["4", "9", "10", "11", "15", "16"]  # unresolved first
    assert all_ended(space)

    (space.folder / "pids").unlink()
    space.index(None, "--enrich-concurrency", "1")
    assert not (space.folder / "pids").exists(), "an unchanged build starts no server"
    space.index(None, "--enrich", "--no-enrich")
    assert {row[2] for row in space.sql(CALLS)} == {"ast_resolved"}


def test_the_passes_see_a_new_base_and_a_busy_server_is_asked_again(space):
    use = "def make(x):\n    class D(x.A):\n        def run(self): ...\n"
    configure(space, "busy", [(2, [A])], files=FILES | {"use.py": use})
    space.index()
    assert ("use.py::make.D", "lib.py::A") in space.edges("extends")
    assert space.edges("overrides") == {("use.py::make.D.run", "lib.py::A.run")}


@pytest.mark.parametrize(
    ("behaviour", "seconds", "cause"),
    [
        ("mute", 1.5, "did not answer initialize within 1.5 s"),
        ("loading", 1.5, "was not ready after 1.5 s"),
        ("hanging", 1.5, "did not answer textDocument/definition within 1.5 s"),
        ("dying", 60, "exit code 1: 'fatal error: out of memory'"),
        ("refusing", 60, "no can do"),
        ("garbled", 60, "not a location"),
    ],
)
def test_a_failing_server_is_one_line_leaves_no_process_and_publishes_nothing(space, behaviour, seconds, cause):
    configure(space, behaviour, seconds=seconds)
    outcome = space.attempt("index", space.repo)
    assert outcome.code == 3
    [said] = [line for line in outcome.err.splitlines() if not line.startswith("extracting")]
    assert cause in said
    assert all_ended(space)
    assert space.sql("SELECT count(*) FROM edges") == [(0,)]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_the_server_ends_with_a_run_that_is_stopped(space, stop):
    configure(space, "hanging")
    with started(space, "index", space.repo) as process:
        until((space.folder / "asked").exists)
        process.send_signal(stop)
        assert process.wait() in (128 + stop, -stop)
        assert all_ended(space)
        assert all(line.startswith(("extracting", "codelake: stopped")) for line in process.said().splitlines())


def test_languages_without_a_server_are_named_and_none_at_all_is_an_error(space, monkeypatch):
    configure(space, files=FILES | {"a.go": "package a\n", "a.rb": "a = 1\n"})
    tools = space.folder / "bin"
    tools.mkdir()
    (tools / "sleep").symlink_to("/bin/sleep")
    monkeypatch.setenv("PATH", str(tools))
    for _ in ("built", "found built"):
        said = space.index().err
        assert "gopls is not on PATH for 1 .go file" in said
        assert "no language server is configured for 1 .rb file" in said
    config = space.lake / "codelake.toml"
    config.write_text(config.read_text().replace(sys.executable, "gone"))
    assert "the language server fake is missing" in space.attempt("index", space.repo).err
    config.write_text("")
    outcome = space.attempt("index", space.repo, "--enrich")
    assert outcome.code == 3 and "pyright-langserver is not on PATH for 2 .py files" in outcome.err


def test_a_repository_cannot_bring_its_own_server(space):
    space.lake = space.repo / ".codelake"
    configure(space)
    space.commit({})
    space.git("add", "--force", ".codelake/codelake.toml")
    assert "codelake trust" in space.attempt("index", space.repo).err
    space.run("trust")
    outcome = space.attempt("index", space.repo)
    assert outcome.code == 3 and "must not choose what is run" in outcome.err
    assert not (space.folder / "pids").exists()


def test_a_plain_run_loads_none_of_this(space):
    command = [COMMAND[0], "-X", "importtime", *COMMAND[1:], "index", space.write(FILES), "--lake", space.lake]
    home = {"PYTHONPATH": str(Path(__file__).parents[2])}
    loaded = subprocess.run(command, env=os.environ | home, capture_output=True, text=True, check=True).stderr
    assert "pipeline.graph" in loaded and "pipeline.enrich" not in loaded and "pygls" not in loaded


def test_dagster_enriches_a_source_as_codelake_toml_says(space):
    from tests.assets.test_assets import build, today

    space.commit(FILES)
    configure(space, answers=[(FIRST, [B_RUN])])
    assert build(space, today()).success
    assert (FIRST, "B.run", "lsp_resolved") in space.sql(CALLS)
