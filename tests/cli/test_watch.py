import shutil
import signal

from pipeline.lake.lake import Lake
from pipeline.lake.refs import read_ref
from tests.processes import members, started, until


def test_the_graph_follows_the_tree_through_a_failure(space):
    space.lake = space.repo / "lake"
    space.write({"a.py": "def one(): one()", ".gitignore": "out/\n*.log\n", "out/x.py": "", "app.log": ""})

    def shows(*names):
        query = "SELECT name FROM nodes WHERE kind = 'function' ORDER BY 1"
        until(lambda: space.sql(query) == [(name,) for name in names])

    with started(space, "watch", space.repo) as watch:
        until(lambda: "published" in watch.said().partition("\n")[2])
        space.write({"out/x.py": "def no(): pass", "app.log": "noise", ".a.py.swp": "x", "node_modules/m.js": "f()"})
        space.write({"new/deep/b.py": "def two(): pass"})
        shows("one", "two")
        shutil.rmtree(space.repo / "new")
        space.write({"new/deep/b.py": "def three(): pass"})
        shows("one", "three")
        space.write({"new/deep/b.py": "def four(): pass"})
        shows("four", "one")

        space.write({".codelakeignore": bytes(range(256))})
        until(lambda: "cannot read the ignore file .codelakeignore" in watch.said())
        shows("four", "one")
        space.write({".codelakeignore": None, ".gitignore": "new/\n"})
        shows("no", "one")

        watch.send_signal(signal.SIGTERM)
        assert watch.wait() == 143
        assert watch.said().endswith("codelake: stopped by SIGTERM; what was published is intact\n")
        until(lambda: not members(watch.pid))


def test_only_indexed_files_and_commits_cause_a_build(space):
    space.commit({"a.py": "def one(): one()", ".gitignore": "*.log"})
    with started(space, "watch", space.repo, "--skip-blame") as watch:
        until(lambda: "shop published" in watch.said())
        space.write({"app.log": "noise", "notes.swp": "x", "a.py": "def one(): one()"})
        commit = space.commit({"notes.swp": None})
        until(lambda: read_ref(Lake.open(space.lake), "shop", f"commits/{commit}"))
        until(lambda: watch.said().count("shop published") == 2)
        assert watch.said().endswith("0 files parsed\n")


def test_what_has_no_working_tree_is_refused(space):
    outcome = space.attempt("watch", "file:///nowhere/shop.git")
    assert outcome.code == 2 and "no working tree" in outcome.err
