import pytest
from hypothesis import given
from hypothesis import strategies as st

from extractors.credentials import without_credentials
from pipeline.sources.origin import plain_url

FILES = {"api/cart.py": "def total(): ...\n"}


def names(space):
    return [row["repo"] for row in space.rows("source", "list")]


@pytest.fixture
def hosted(space, git_host):
    space.commit(FILES)
    return space


def test_add_list_and_remove_keep_comments_and_builds(space):
    commit = space.commit(FILES | {"old.py": "x = 1\n"})
    space.run("source", "add", space.repo, "--repo", "shop.v2", "--exclude", "old.py")
    config = space.lake / "codelake.toml"
    config.write_bytes(b"\xef\xbb\xbf# ours\r\n" + config.read_bytes().replace(b"\n", b"\r\n"))
    space.run("source", "add", space.write(FILES, "desk"))
    space.run("source", "add", space.repo)
    space.index()
    assert space.sql("SELECT DISTINCT repo, path FROM definitions") == [("shop.v2", "api/cart.py")]
    listed = [(row["repo"], row["commit"]) for row in space.rows("source", "list")]
    assert listed == [("desk", None), ("shop.v2", commit)]
    space.run("source", "remove", "shop.v2")
    assert names(space) == ["desk"] and "# ours" in config.read_text()
    assert space.sql("SELECT DISTINCT repo FROM nodes") == [("shop.v2",)]
    assert space.attempt("source", "remove", "shop.v2").code == 2


def test_two_sources_with_one_url_are_refused(hosted):
    hosted.git("remote", "add", "origin", "git@example.test:shop.git")
    hosted.git("branch", "side")
    hosted.run("source", "add", hosted.repo)
    for location in (hosted.repo, "https://example.test/shop"):
        outcome = hosted.attempt("source", "add", location, "--repo", "twin")
        assert outcome.code == 2 and "shop already has the URL example.test/shop" in outcome.err
    hosted.run("source", "add", hosted.repo, "--subfolder", "api")
    hosted.run("source", "add", hosted.repo, "--branch", "side", "--repo", "side")
    assert names(hosted) == ["api", "shop", "side"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--repo", "../x"], "cannot be a repository name"),
        (["--repo", "a...b"], "cannot be a source's name"),
        (["--repo", "desk"], "exists with other settings"),
        (["--branch", "nope"], "no commit 'nope'"),
        (["--branch", "main", "--subfolder", "nope"], "no folder nope"),
        (["--subfolder", "nope"], "does not exist"),
        (["--edge-types", "cals"], "unknown edge type"),
    ],
)
def test_a_mistake_gets_one_line_and_adds_nothing(space, flags, message):
    space.commit(FILES)
    space.run("source", "add", space.write(FILES, "desk"))
    outcome = space.attempt("source", "add", space.repo, *flags)
    assert outcome.code and message in outcome.err and outcome.err.count("\n") == 1
    assert names(space) == ["desk"]


@pytest.mark.parametrize("user", ["dev:hunter2", "me@corp.test:hunter2/x", "dev:123/hunter2", "dev:a@b/hunter2"])
def test_credentials_are_neither_stored_nor_printed(hosted, user):
    url = f"https://{user}@example.test/shop"
    outcomes = [
        hosted.run("source", "add", url, "--url", f"{url}?token=hunter2"),
        hosted.run("index", url, "--verbose"),
        hosted.run("source", "list"),
        hosted.attempt("source", "add", f"{url}-missing", "--verbose"),
    ]
    assert outcomes[-1].code == 3 and "cannot fetch https://example.test/shop-missing" in outcomes[-1].err
    assert "hunter2" not in repr(outcomes)
    assert not [file for file in hosted.lake.rglob("*") if file.is_file() and b"hunter2" in file.read_bytes()]


def test_a_url_is_fetched_again_for_each_build(hosted):
    hosted.run("index", "https://example.test/shop")
    hosted.commit({"desk.py": "x = 1\n"})
    hosted.run("index", "https://example.test/shop")
    assert set(hosted.sql("SELECT path FROM files")) == {("api/cart.py",), ("desk.py",)}


def test_a_go_module_names_a_url_as_it_names_its_checkout(hosted):
    hosted.commit({"go.mod": "module example.test/go/shop\n"})
    assert "URL example.test/go/shop" in hosted.run("source", "add", "https://example.test/shop").err


@pytest.mark.parametrize(
    ("written", "stored", "identity"),
    [
        ("https://token@example.test/a.git", "https://example.test/a.git", "example.test/a"),
        ("https://u:p@ss@example.test/a", "https://example.test/a", "example.test/a"),
        ("https://u:p/s#s@example.test/a", "https://example.test/a", "example.test/a"),
        ("https://example.test:8443/@team/a?key=1", "https://example.test:8443/@team/a", "example.test:8443/@team/a"),
        ("ssh://git:pass@example.test/a", "ssh://git@example.test/a", "example.test/a"),
        ("git@example.test:team/a.git", "git@example.test:team/a.git", "example.test/team/a"),
        ("https://me@corp.test:pw/x@h.test/a.git", "https://h.test/a.git", "h.test/a"),
        ("https://me@corp.test:123/x@h.test/a", "https://h.test/a", "h.test/a"),
        ("https://u:123/pw@h/a", "https://h/a", "h/a"),
        ("https://u:/pw@h/a", "https://h/a", "h/a"),
        ("https://u:a@b/pw@h/a", "https://h/a", "h/a"),
        ("https://u:pw@example.test/@team/a", "https://example.test/@team/a", "example.test/@team/a"),
        ("https://example.test/a@v1.x/b", "https://example.test/a@v1.x/b", "example.test/a@v1.x/b"),
        ("ssh://git@example.test:22/a@v2", "ssh://git@example.test:22/a@v2", "example.test:22/a@v2"),
        ("ssh://git@[::1]/a@b/c", "ssh://git@[::1]/a@b/c", "[::1]/a@b/c"),
        ("file://u:pw@localhost/srv/a", "file://localhost/srv/a", "localhost/srv/a"),
        ("file:///srv/a:b@c/d", "file:///srv/a:b@c/d", "/srv/a:b@c/d"),
        ("me@corp.test:pw@example.test:team/a", "example.test:team/a", "example.test/team/a"),
        ("git@example.test:team/a@v2", "git@example.test:team/a@v2", "example.test/team/a@v2"),
        ("u:pass@example.test/a", "example.test/a", "example.test/a"),
    ],
)
def test_spellings_of_a_url(written, stored, identity):
    assert (without_credentials(written), plain_url(written)) == (stored, identity)


@given(st.sampled_from(["u", "", "first.last", "me@corp.test"]), st.text("a1.:/@?#[]\n"))
def test_no_part_of_any_password_stays(user, password):
    assert without_credentials(f"https://{user}:{password}@example.test/a") == "https://example.test/a"


def test_a_remotes_password_reaches_no_file_and_no_message(space):
    url = "https://me@corp.test:hunter2/x@example.test/shop.git"
    space.commit(FILES)
    space.git("remote", "add", "origin", url)
    outcomes = [space.index(), space.run("source", "add", space.repo)]
    assert "URL example.test/shop" in outcomes[1].err and "hunter2" not in repr(outcomes)
    assert not [file for file in space.lake.rglob("*") if file.is_file() and b"hunter2" in file.read_bytes()]
