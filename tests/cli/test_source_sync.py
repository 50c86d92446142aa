import tomllib
from types import SimpleNamespace

import pytest

from pipeline.lake.folder import FolderStore
from pipeline.source_sync import client
from pipeline.source_sync.hosts import Api
from tests.stand_in import TOKEN, as_hosts, on_github, on_gitlab, serving

ACME, GROUP = "/api/v3/orgs/acme/repos", "/api/v4/groups/acme/projects"
FILES = {"cart.py": "def total(): ...\n"}


@pytest.fixture
def host(git_host, monkeypatch):
    """Pauses are noted, not waited for."""
    with serving() as stand_in:
        as_hosts(stand_in, monkeypatch)
        stand_in.pauses = []
        monkeypatch.setattr(client, "time", SimpleNamespace(time=lambda: 1000.0, sleep=stand_in.pauses.append))
        yield stand_in


def sync(space, *words):
    return {(row["repo"], row["action"]) for row in space.rows("source", "sync", *words)}


def listed(space, column="location"):
    return {row["repo"]: row[column] for row in space.rows("source", "list")}


def text(space):
    return (space.lake / "codelake.toml").read_text()


def edit(space, old, new):
    assert text(space).count(old) == 1
    (space.lake / "codelake.toml").write_text(text(space).replace(old, new))


def test_a_sync_pages_chooses_and_edits_the_file_once(space, host, monkeypatch):
    host.pages[ACME] = [on_github(number, f"app-{number}") for number in range(100, 305)] + [
        on_github(1, "app-fork", fork=True),
        on_github(2, "app-old", archived=True),
        on_github(3, "app-off", disabled=True),
        on_github(4, "app-empty", size=0),
        on_github(5, "App-Tiny", size=0),
        on_github(6, "website"),
    ]
    host.pages |= {"/api/v3/repos/acme/app-empty/commits": 409, "/api/v3/repos/acme/App-Tiny/commits": [{}]}
    flags = ["GitHub:Acme", "--include", "app-*", "--exclude", "*-2??", "--team", "shop", "--tag", "java"]
    planned = sync(space, *flags, "--dry-run")
    assert len(planned) == 106 and listed(space) == {}

    puts, put = [], FolderStore.put
    monkeypatch.setattr(FolderStore, "put", lambda own, key, *rest, **how: puts.append(key) or put(own, key, *rest))
    outcome = space.run("source", "sync", *flags, "--verbose")
    assert "left out: 1 fork, 1 archived, 1 disabled, 1 empty, 101 excluded" in outcome.err
    assert {(name, "added") for name in listed(space)} == planned
    assert space.sql("SELECT location, team, tags, sync FROM sources WHERE repo = 'App-Tiny'") == [
        ("https://example.test/acme/App-Tiny.git", "shop", ["java"], "github:acme")
    ]
    assert sync(space) == set() and puts == ["codelake.toml", "catalog.sql"]
    assert {request.authorization for request in host.requests} == {f"Bearer {TOKEN}"}
    stored = b"".join(file.read_bytes() for file in space.lake.rglob("*") if file.is_file())
    assert TOKEN not in outcome.out + outcome.err + stored.decode() and not (space.lake / "cache/mirrors").exists()


def test_a_source_keeps_its_name_edits_and_history_through_a_rename_and_a_retirement(space, host):
    space.commit(FILES, repo="acme/shop.git")
    host.pages[ACME] = [on_github(1, "shop"), on_github(2, "till")]
    sync(space, "github:acme")
    edit(space, "[sources.shop]\n", '[sources.shop]\nteam = "ours"  # since May\n')
    edit(space, "[sources.till]\n", "# About the till.\n[sources.till]\n")
    space.run("index", "https://example.test/acme/shop.git")
    hashes = space.sql("SELECT node_hash FROM nodes ORDER BY 1")

    host.pages[ACME][0]["archived"] = True
    assert sync(space) == {("shop", "retired")} and list(listed(space)) == ["till"]
    assert 'retired = "archived"\n\n# About the till.\n[sources.till]' in text(space)
    assert space.sql("SELECT node_hash FROM nodes ORDER BY 1") == hashes

    (space.folder / "acme/shop.git").rename(space.folder / "acme/store.git")
    space.commit({"new.py": "x = 1\n"}, repo="acme/shop.git")
    host.pages[ACME] = [on_github(1, "store"), on_github(2, "till"), on_github(3, "shop")]
    assert sync(space) == {("shop", "restored"), ("acme-shop", "added")}
    assert 'team = "ours"  # since May' in text(space) and listed(space)["shop"].endswith("/store.git")
    for name in ("store", "shop"):
        space.run("index", f"https://example.test/acme/{name}.git")
    assert space.sql("SELECT node_hash FROM nodes WHERE repo = 'shop' ORDER BY 1") == hashes

    assert "adds shop again" in space.run("source", "remove", "shop").err
    assert "# About the till.\n[sources.till]" in text(space) and "shop" not in tomllib.loads(text(space))["sources"]
    assert sync(space) == {("shop", "added")}


def test_what_was_added_by_hand_is_left_alone(space, host):
    space.commit(FILES)
    space.git("remote", "add", "origin", "git@example.test:Acme/shop.git")
    space.run("source", "add", space.repo)
    space.run("source", "add", space.write(FILES, "till"))
    before = text(space)
    host.pages[ACME] = [on_github(1, "shop"), on_github(2, "till"), on_github(3, "desk")]
    assert sync(space, "github:acme") == {("acme-till", "added"), ("desk", "added")}
    space.run("source", "add", space.write(FILES, "more"))
    assert not (space.lake / "cache/mirrors").exists()
    edit(space, "[sources.desk]\n", '[sources.desk]\nretired = "too big"\n')
    assert sync(space) == set()
    host.pages[ACME] = []
    assert sync(space, "--force") == {("acme-till", "retired")} and text(space).startswith(before)
    assert "is a retired source" in space.attempt("source", "add", space.write(FILES, "x"), "--repo", "desk").err
    space.run("source", "remove", "desk", "--purge")
    assert "desk" not in text(space)


def test_gitlab_subgroups_names_and_flags_that_change(space, host):
    paths = ["api", "web/api", "web/API-", ".profile", "a...b", "null", f"web/{'x' * 120}"]
    host.pages[GROUP] = [on_gitlab(number, f"acme/{path}") for number, path in enumerate(paths, 1)] + [
        on_gitlab(20, "acme/fork", forked_from_project={"id": 1}),
        on_gitlab(21, "acme/wiki", repository_access_level="disabled"),
        on_gitlab(22, "acme/new", empty_repo=True),
        on_gitlab(23, "acme/doomed", marked_for_deletion_on="2030-01-01"),
    ]
    sync(space, "gitlab:acme", "--team", "a")
    assert set(listed(space)) == {"api", "web-api", "acme-web-API", "profile", "a-b", "acme-null", f"{'x' * 70}-7"}
    assert host.requests[0].query.items() >= {"include_subgroups": "true", "with_shared": "false"}.items()

    host.pages["/api/v4/groups/acme%2Fweb/projects"] = [host.pages[GROUP][1]]
    assert sync(space, "gitlab:acme/web") == set() == sync(space)
    edit(space, 'acme/api.git"\nteam = "a"', 'acme/api.git"\nteam = "own"')
    sync(space, "gitlab:acme", "--team", "b", "--ssh")
    assert (listed(space, "team")["api"], listed(space, "team")["profile"]) == ("own", "b")
    assert listed(space)["api"] == "ssh://git@example.test:2222/acme/api.git"
    assert ("web-api", "retired") in sync(space, "gitlab:acme", "--exclude", "web/*")
    assert sync(space) == {("web-api", "restored")} and sync(space) == set()


def test_a_transferred_or_recreated_repository_stays_one_source(space, host):
    host.pages = {ACME: [on_github(1, "shop"), on_github(2, "till")], "/api/v3/orgs/labs/repos": []}
    sync(space, "github:acme")
    sync(space, "github:labs")
    host.pages = {ACME: [on_github(9, "till")], "/api/v3/orgs/labs/repos": [on_github(1, "shop", "labs")]}
    assert sync(space) == {("shop", "changed"), ("till", "changed")}
    assert listed(space)["shop"] == "https://example.test/labs/shop.git"


@pytest.mark.parametrize(("login", "path"), [("Ada", "/user/repos"), ("bot", "/users/ada/repos")])
def test_a_github_user_is_synced_with_their_private_repositories(space, host, login, path):
    host.pages = {"/api/v3/user": {"login": login}, f"/api/v3{path}": [on_github(1, "notes", "ada")]}
    assert sync(space, "github:ada") == {("notes", "added")}
    assert "shows no owner nobody" in space.attempt("source", "sync", "github:nobody").err
    assert "nobody" not in text(space)


def test_only_plain_remote_urls_are_taken(space, host):
    urls = ["/etc", "file:///etc", "ext::sh -c x", "-oProxyCommand=x@a:b", "ssh://-oX/a", "https://u:p@example.test/a"]
    urls += ["http://example.test/a", "https://example.test/a\nb", "https://example.test/a?b=c", None]
    host.pages[ACME] = [on_github(number, f"r{number}", clone_url=url) for number, url in enumerate(urls)]
    assert sync(space, "github:acme") == {(None, "skipped")} and listed(space) == {}


def test_a_failed_partial_or_shrunken_listing_retires_nothing(space, host, monkeypatch):
    everything = host.pages[ACME] = [on_github(number, f"r{number}") for number in range(101)]
    sync(space, "github:acme")
    before = text(space)

    def refusal(*scripted):
        host.scripted = list(scripted)
        outcome = space.attempt("source", "sync")
        assert outcome.code == 3 and text(space) == before and TOKEN not in outcome.err
        return outcome.err

    assert "renew the token in GH_ENTERPRISE_TOKEN" in refusal((401, {}, {"message": TOKEN}))
    assert "answered 502" in refusal(None, *[(502, {}, {})] * 4) and host.pauses == [1, 2, 4]
    assert "does not answer as the API should" in refusal((200, {}, {"login": "page"}))
    host.pages[ACME] = everything[:90]
    assert "11 of its 101 sources are no longer listed" in refusal()
    assert "1 not synced" in space.attempt("status", "--check").err
    with monkeypatch.context() as patch:
        patch.delenv("GH_ENTERPRISE_TOKEN")
        patch.setenv("GH_TOKEN", "only-for-github-itself")
        assert "set GH_ENTERPRISE_TOKEN" in refusal()
    host.pages[ACME] = everything
    host.scripted = [None, (200, {}, [])]  # a page has shifted, so it lists them again
    assert sync(space) == set() and "not synced" not in space.attempt("status", "--check").err
    host.pages[ACME] = everything[:91]
    assert len(sync(space)) == 10


def test_gitlab_must_list_as_many_projects_as_it_counts(space, host):
    host.scripted = [(200, {"X-Total": "2"}, [on_gitlab(1, "acme/a")])]
    assert "listed 1 of 2 projects" in space.attempt("source", "sync", "gitlab:acme").err


def test_the_token_goes_to_no_other_address(space, host):
    host.pages[ACME] = [on_github(1, "shop")]
    host.scripted = [(301, {"Location": f"{ACME}?moved=1"}, {})]
    assert sync(space, "github:acme") == {("shop", "added")}
    with serving() as other:
        for response in ((302, {"Location": other.url}, {}), (200, {"Link": f'<{other.url}/2>; rel="next"'}, [])):
            host.scripted = [response]
            assert "points to another address" in space.attempt("source", "sync").err
        edit(space, host.url.removeprefix("http://"), other.url.removeprefix("http://"))
        asked = len(host.requests)
        assert "but the environment names" in space.attempt("source", "sync").err
        assert other.requests == [] and len(host.requests) == asked


@pytest.mark.parametrize(
    ("responses", "pauses"),
    [
        ([(403, {"Retry-After": "7"}, {})], [7]),
        ([(403, {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "1090"}, {})], [91]),
        ([(429, {"RateLimit-Remaining": "0", "RateLimit-Reset": "30", "Date": "1 Jan 1970 00:00:10 GMT"}, {})], [21]),
        ([(403, {}, {"message": "You have exceeded a secondary rate limit"})] * 2, [60, 120]),
        ([(302, {"Location": ACME, "X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "1004"}, {})], [5]),
        ([(429, {"Retry-After": "3600"}, {})], None),
    ],
)
def test_rate_limits_are_waited_for_up_to_a_limit(space, host, responses, pauses):
    host.pages[ACME], host.scripted = [on_github(1, "shop")], list(responses)
    code = space.attempt("source", "sync", "github:acme").code
    assert (code, host.pauses) == ((0, pauses) if pauses else (4, []))


@pytest.mark.parametrize(
    ("kind", "variables", "url", "token"),
    [
        ("github", {"GITHUB_TOKEN": "a", "GH_ENTERPRISE_TOKEN": "b"}, "https://api.github.com", "a"),
        ("github", {"GH_HOST": "git.example.test", "GH_TOKEN": "a"}, "https://git.example.test/api/v3", ""),
        (
            "github",
            {"GITHUB_API_URL": "https://example.test/v3/", "GITHUB_TOKEN": "a\n"},
            "https://example.test/v3",
            "a",
        ),
        ("gitlab", {"GITLAB_TOKEN": "a", "GH_TOKEN": "b"}, "https://gitlab.com/api/v4", "a"),
    ],
)
def test_the_environment_names_the_api_and_its_token(monkeypatch, kind, variables, url, token):
    with monkeypatch.context() as patch:
        patch.setattr("os.environ", variables)
        api = Api.from_environment(kind)
    assert (api.url, api.token) == (url, token)


def test_mistakes_are_one_line_and_send_nothing(space, host, monkeypatch):
    for words in (["acme"], ["github:a/b"], ["gitlab:a/../b"], ["--team", "x"], ["github:a", "--team", "a\nb"]):
        assert space.attempt("source", "sync", *words).code == 2 and not space.lake.exists()
    for name, value in (("GITLAB_TOKEN", f"{TOKEN}\nx"), ("GITLAB_HOST", host.url.replace("//", f"//me:{TOKEN}@"))):
        monkeypatch.setenv(name, value)
        outcome = space.attempt("source", "sync", "gitlab:acme")
        assert outcome.code == 2 and name in outcome.err and TOKEN not in outcome.err
    assert "remembers no sync" in space.attempt("source", "sync").err and host.requests == []


@pytest.mark.parametrize(
    "start",
    [
        'sources = { a = { location = "https://example.test/a" } }\n',
        'sources.a.location = "https://example.test/a"\n',
        '[sources.a]\r\nlocation = "https://example.test/a"\r\n[schedule]\r\n[sources.b]\r\nlocation = "b:c/d" # end',
    ],
)
def test_any_way_to_write_the_sources_can_be_synced(space, host, start):
    host.pages[ACME] = []
    sync(space, "github:acme", "--dry-run")
    (space.lake / "codelake.toml").write_text(start)
    host.pages[ACME] = [on_github(1, "shop"), on_github(2, "till")]
    sync(space, "github:acme")
    host.pages[ACME][0]["archived"] = True
    assert sync(space) == {("shop", "retired")} and set(listed(space)) - {"b"} == {"a", "till"}
    space.run("source", "remove", "a")
    assert set(listed(space)) - {"b"} == {"till"}
