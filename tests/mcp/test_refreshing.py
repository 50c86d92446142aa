"""`codelake mcp` keeps its project indexed, and builds nothing else."""

import pytest

from pipeline.errors import UsageError
from pipeline.lake.lake import Lake
from pipeline.lake.records import CURRENT, WORKTREES
from pipeline.mcp import refreshing
from pipeline.mcp.project import Project
from pipeline.mcp.server import build_server
from tests.mcp.agent import connected, process
from tests.workspace import Workspace

ICE = "def melt(): ...\ndef first(): melt()\n"


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """A server that was started in a subfolder of a checkout, with no lake and no options."""
    space = Workspace(tmp_path_factory.mktemp("refreshing"))
    space.commit({"src/ice.py": ICE})
    space.lake = space.repo / ".codelake"
    with connected(process(cwd=space.repo / "src")) as agent:
        assert "first" in agent.ask("explain", name="melt")
        yield space, agent


def test_a_call_just_after_a_save_gets_the_new_answer(served):
    space, agent = served
    space.write({"src/ice.py": "\n" + ICE.replace("first", "second")})
    answer = agent.ask("explain", name="melt")
    assert answer.startswith("function melt in shop at src/ice.py:2") and "second" in answer and "first" not in answer
    assert space.run("verify").code == 0 and not (space.lake / "refs/shop/days").exists()
    assert space.git("status", "--short") == "M src/ice.py"


def test_review_sees_what_an_uncommitted_edit_breaks(served):
    space, agent = served
    space.write({"src/ice.py": ICE.replace("def melt", "def thaw")})
    assert "src/ice.py:2" in agent.ask("review", revisions="HEAD")
    assert space.sql("SELECT name FROM nodes WHERE start_line = 1 AND kind = 'function'") == [("thaw",)]
    space.write({"src/ice.py": ICE})
    assert "choose from shop" in agent.refusal("review", repo="other")


def test_a_failed_refresh_is_said_and_the_last_build_answers(served):
    space, agent = served
    space.write({".codelakeignore": bytes(range(256))})
    answer = agent.ask("search", text="melt")
    assert answer.startswith("Note: the index of shop could not be refreshed: cannot read the ignore file")
    assert "shop\tmelt" in answer
    space.write({".codelakeignore": None})
    assert agent.ask("search", text="melt").startswith("definitions")


def test_a_slow_refresh_and_a_server_that_only_reads_say_that_they_are_behind(served, monkeypatch):
    space, _ = served
    monkeypatch.setattr(refreshing, "WAIT_SECONDS", 0.01)
    never_done = refreshing.Refresher(Project(space.lake, space.repo))
    with Lake.open(space.lake).repo_lock("shop"):  # which holds the running server back
        space.write({"hail.py": ""})
        with connected(build_server(space.lake, space.repo, never_done)) as agent:
            assert agent.ask("search", text="melt").startswith("Note: the index is still being built")
        with connected(build_server(space.lake, space.repo)) as agent:
            assert agent.ask("search", text="melt").startswith("Note: the index of shop is stale (new: hail.py): run")
            assert "is stale" in agent.refusal("explain", name="hail.py")
        space.write({"hail.py": None})


def planned(here, lake=None, folder=None, *, is_flag=True):
    trees = Project.of(lake, folder, here, is_lake_a_flag=is_flag).trees()
    return [(tree.repo, tree.source.location, tree.head) for tree in trees]


def test_the_documented_lake_is_kept_fresh_from_anywhere_and_for_each_worktree(served):
    space, _ = served
    assert planned(space.folder, space.lake) == [("shop", str(space.repo), CURRENT)]
    space.git("worktree", "add", "-q", "--detach", str(fix := space.folder / "fix"))
    assert planned(fix, space.lake) == [("shop", str(fix), WORKTREES)]
    assert planned(fix) == [("fix", str(fix), CURRENT)]
    space.commit({"a.py": ""}, repo="other")
    (link := space.folder / "lake").symlink_to(space.lake)
    assert planned(space.folder / "other", link) == []
    with pytest.raises(UsageError, match="other is not in the lake"):
        planned(space.folder / "other", link, is_flag=False)


def test_what_nobody_asked_for_is_not_indexed(space, monkeypatch):
    monkeypatch.setenv("HOME", str(home := space.folder / "home"))
    space.commit({".profile": "", "notes/a.py": ""}, repo="home")
    space.commit({"a.py": ""}, repo="many/shop")
    shop = space.folder / "many/shop"
    for here in (home, space.folder, space.folder / "many", home.parents[-1]):
        assert planned(here) == [] and not (here / ".codelake").exists()
    assert planned(shop, folder=home) == []
    assert planned(home / "notes") == [("notes", str(home / "notes"), CURRENT)]

    assert planned(shop, space.lake) == [] and not space.lake.exists()
    assert planned(shop, space.lake, is_flag=False) == planned(home, space.lake, shop) == [("shop", str(shop), CURRENT)]
    (space.lake / "codelake.toml").write_text('[sources.api]\nlocation = "https://example.test/api"')
    assert planned(shop, space.lake, shop) == []


def test_a_lake_that_came_with_the_project_starts_no_program(space):
    ran = space.folder / "ran"
    settings = f"""
        [sources.shop]
        location = "{space.repo}"
        enrich = true
        [language_servers.mine]
        command = ["touch", "{ran}"]
        extensions = {{".py" = "python"}}
    """
    space.write({"a.py": ICE, ".codelake/format": "1", ".codelake/codelake.toml": settings})
    refresher = refreshing.Refresher(Project.of(None, None, space.repo, is_lake_a_flag=False))
    with refresher.running(), connected(build_server(space.repo / ".codelake", space.repo, refresher)) as agent:
        assert "run `codelake trust`" in agent.refusal("search", text="melt")
    assert not ran.exists()
