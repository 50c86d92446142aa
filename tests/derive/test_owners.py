import pytest

FILES = dict.fromkeys(("main.py", "docs/conf.py", "docs/api/index.py", "app/[id]/my page.py", "lib/docs/x.py"), "a = 1")


def owners(space, rules):
    space.index(FILES | rules)
    found = {}
    for file, owner in space.edges("owned_by"):
        found.setdefault(file.removesuffix("::"), set()).add(owner)
    return found


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_last_match_wins_on_github(space, encoding):
    rules = [
        "* @Acme/All",
        "docs/* writer@example.test # @not-an-owner",
        r"/app/[id]/my\ page.py @ann @bob",
        "/lib/",
        "main.py nobody",
    ]
    assert owners(space, {".github/CODEOWNERS": "\r\n".join(rules).encode(encoding), "CODEOWNERS": "* @unread"}) == {
        "main.py": {"@acme/all"},
        "docs/conf.py": {"writer@example.test"},
        "docs/api/index.py": {"@acme/all"},
        "app/[id]/my page.py": {"@ann", "@bob"},
    }
    assert space.sql("SELECT kind FROM nodes WHERE symbol IN ('@acme/all', '@ann') ORDER BY 1") == [
        ("team",),
        ("user",),
    ]
    assert space.sql("SELECT DISTINCT path, line FROM edges WHERE edge_type = 'owned_by' ORDER BY line") == [
        (".github/CODEOWNERS", line) for line in (1, 2, 3)
    ]
    assert "line 5" in space.sql("SELECT reason FROM files WHERE status = 'partial'")[0][0]


def test_each_section_has_its_own_winner_on_gitlab(space):
    rules = """
        /main.py @root
        [Docs][2] @writers
        !/docs/api/
        docs/
        ^[Optional]
        api/index.py @api
        [DOCS]
        /docs/conf.py @builder
    """
    assert owners(space, {".gitlab/CODEOWNERS": rules}) == {
        "main.py": {"@root"},
        "docs/conf.py": {"@builder"},
        "docs/api/index.py": {"@api"},
        "lib/docs/x.py": {"@writers"},
    }


@pytest.mark.parametrize("rules", ["", "# none", "! @a", "[ @a", "x\\ @a", "<a>(+$&&~é @a", "***/q/**z @a", "\\Z @a"])
def test_odd_rules_own_nothing(space, rules):
    assert owners(space, {"CODEOWNERS": rules}) == {}


def test_github_passes_over_a_negation(space):
    assert owners(space, {".github/CODEOWNERS": "/*.py @ann\n!main.py\n!main.py @bob\n"}) == {"main.py": {"@ann"}}


@pytest.mark.parametrize(
    ("pattern", "owned"),
    [
        ("/docs", set()),
        ("docs", set()),
        ("/docs/", {"docs/conf.py", "docs/api/index.py"}),
        ("/docs/*", {"docs/conf.py"}),
        ("/docs/**", {"docs/conf.py"}),
        ("/docs/**/*.py", {"docs/conf.py", "docs/api/index.py"}),
        ("docs/?.py", {"lib/docs/x.py"}),
        ("/[k-m]ain.py", {"main.py"}),
        ("/[z-a]ain.py", set()),
        (r"/app/\[id\]/my\ page.py", {"app/[id]/my page.py"}),
        ("*", set(FILES)),
    ],
)
def test_gitlab_matches_a_glob_against_the_whole_path(space, pattern, owned):
    assert set(owners(space, {".gitlab/CODEOWNERS": f"{pattern} @ann\n"})) == owned


def test_a_file_at_the_root_is_gitlabs_beside_its_pipeline(space):
    assert "docs/conf.py" in owners(space, {"CODEOWNERS": "/docs @ann\n"})
    assert owners(space, {".gitlab-ci.yml": "test:\n  script: [make]\n"}) == {}
