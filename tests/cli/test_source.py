import pytest

from pipeline.sources.origin import plain_url, without_credentials

FILES = {"api/cart.py": "def total(): ...\n"}


def names(space):
    return [row["repo"] for row in space.rows("source", "list")]


@pytest.fixture
def hosted(space, monkeypatch):
    """Git reads https://example.test/ from the scratch folder, and may use no other transport."""
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")
    monkeypatch.setenv("GIT_CONFIG_COUNT", "1")
    monkeypatch.setenv("GIT_CONFIG_KEY_0", f"url.{space.folder.as_uri()}/.insteadOf")
    monkeypatch.setenv("GIT_CONFIG_VALUE_0", "https://example.test/")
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
        (["--edge-types", "cals"], "no edge type"),
    ],
)
def test_a_mistake_gets_one_line_and_adds_nothing(space, flags, message):
    space.commit(FILES)
    space.run("source", "add", space.write(FILES, "desk"))
    outcome = space.attempt("source", "add", space.repo, *flags)
    assert outcome.code and message in outcome.err and outcome.err.count("\n") == 1
    assert names(space) == ["desk"]


def test_credentials_are_neither_stored_nor_printed(hosted):
    url = "https://dev:hunter2@example.test/shop"
    outcomes = [
        hosted.run("source", "add", url, "--url", f"{url}?token=hunter2"),
        hosted.run("index", url),
        hosted.run("source", "list"),
        hosted.attempt("source", "add", f"{url}-missing"),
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
        ("u:pass@example.test/a", "example.test/a", "example.test/a"),
    ],
)
def test_spellings_of_a_url(written, stored, identity):
    assert (without_credentials(written), plain_url(written)) == (stored, identity)
