"""What each kind of rule finds, and how a mistake in one is named."""

import json
from dataclasses import replace

import pytest

from pipeline.rules import queries

CART, ORDER, RULES, VIEWS = "shop/domain/cart.py", "shop/domain/order.py", "shop/domain/rules.py", "shop/web/views.py"
DOMAIN_TO_VIEWS = 'from = "shop/domain/"\nforbid = "shop/web/views.py"\n'
AT_RUN_TIME = [(f"{CART}:3", CART, VIEWS), (f"{CART}:6", "total", "cached"), (f"{CART}:8", "total", "render")]
FOR_TYPES = [(f"{ORDER}:4", ORDER, VIEWS), (f"{ORDER}:7", "show", "Page"), (f"{ORDER}:8", "show", "Page.draw")]


def files(rows):
    return sorted({site.partition(":")[0] for site, _, _ in rows})


def test_each_use_is_found_once_for_each_definition(found):
    assert found(DOMAIN_TO_VIEWS) == AT_RUN_TIME + FOR_TYPES


def test_options_choose_what_counts(found):
    assert found(DOMAIN_TO_VIEWS + "type_imports = false") == AT_RUN_TIME
    assert found(DOMAIN_TO_VIEWS + 'edge_types = ["imports"]') == [AT_RUN_TIME[0], FOR_TYPES[0]]
    assert files(found(DOMAIN_TO_VIEWS + "tests = true")) == [CART, ORDER, "shop/domain/test_cart.py"]


def test_exceptions_excuse_a_file_or_a_pair_and_an_idle_one_is_named(found, check):
    assert found(DOMAIN_TO_VIEWS + f'except = "{ORDER}"') == AT_RUN_TIME
    keys = DOMAIN_TO_VIEWS + f'except = ["{CART} -> package:shop.web", "{ORDER} -> shop/jobs"]'
    assert found(keys) == FOR_TYPES
    assert check(keys).err.count("excuses nothing") == 1


@pytest.mark.parametrize(
    ("source", "target", "sites"),
    [
        ("package:shop.domain", "library:sqlalchemy", [f"{CART}:1"]),
        ("**/domain", "package:billing.internal", [f"{CART}:2", f"{CART}:10"]),
        ("repo:billing", "repo:shop/shop/jobs/", ["billing/internal/ledger.py:1"]),
        ("store/", "api/", ["store/store.go:3"]),
        (
            "package:com.acme.core",
            "src/com/acme/ui",
            ["src/com/acme/core/Money.java:3", "src/com/acme/core/Money.java:5"],
        ),
        ("shop/web/", "shop/", [f"{VIEWS}:1", f"{VIEWS}:2", f"{VIEWS}:10"]),
        ("shop/", "shop/jobs", [f"{VIEWS}:2"]),
        ("shop/domain", "library:sql", []),
    ],
)
def test_selectors(found, source, target, sites):
    assert [site for site, _, _ in found(f'from = "{source}"\nforbid = "{target}"')] == sites


def test_a_team_may_use_a_file_that_it_owns_with_another(found):
    targets = {target for _, _, target in found('from = "team:acme/core"\nforbid = "team:@acme/FRONT"')}
    assert VIEWS in targets and "shop/web/forms.py" not in targets


def test_a_wildcard_on_both_sides_keeps_its_members_apart(found):
    assert files(found('from = "shop/*"\nforbid = "shop/*"')) == [CART, ORDER, RULES, VIEWS]


def test_layers(found, check):
    assert files(found('layers = [["shop/web", "shop/jobs"], "shop/domain"]')) == [CART, ORDER, RULES]
    said = check('layers = ["shop/web | shop/jobs", "shop/domain"]\nreason = "Keep it pure."', "--repo", "shop").out
    assert f"{CART}:8: [r] total calls render in {VIEWS}; the layer shop/domain is below shop/web\n" in said
    assert f"{VIEWS}:2: [r] {VIEWS} imports shop/jobs/mail.py; shop/web and shop/jobs must not use each other\n" in said
    assert said.endswith("  reason: Keep it pure.\n")


@pytest.mark.parametrize(
    ("members", "steps"),
    [
        ("shop/*", [(f"{CART}:3", "shop/domain", "shop/web"), (f"{VIEWS}:1", "shop/web", "shop/domain")]),
        ("shop/**", [(f"{CART}:3", CART, VIEWS), (f"{VIEWS}:1", VIEWS, CART)]),
        ("package:shop.*", [(f"{CART}:3", "shop.domain", "shop.web"), (f"{VIEWS}:1", "shop.web", "shop.domain")]),
        ("team:*", [(f"{CART}:3", "@acme/core", "@acme/front"), (f"{VIEWS}:1", "@acme/front", "@acme/core")]),
        ("repo:*", [("billing/internal/ledger.py:1", "billing", "shop"), (f"{CART}:2", "shop", "billing")]),
        ("package:com.acme.*", []),
    ],
)
def test_cycles(found, members, steps):
    assert found(f'no_cycles = "{members}"') == steps


def test_a_type_only_import_closes_no_cycle_unless_the_rule_says_so(found):
    keys = f'no_cycles = "shop/*"\nexcept = ["{CART}", "{RULES}"]\n'
    assert found(keys) == []
    assert files(found(keys + "type_imports = true")) == [ORDER, VIEWS]


def test_a_query_gives_sites_and_sees_only_its_repositories(check):
    query = "SELECT path, start_line, symbol, kind FROM nodes WHERE kind = 'function' AND name IN ('post', 'total')"
    outcome = check(f'repos = ["billing"]\nsql = "{query}"')
    assert (outcome.code, outcome.out) == (1, "billing/billing/internal/ledger.py:4: [r] post: kind = function\n")


def test_a_query_with_many_rows_is_capped_and_says_so(check, monkeypatch):
    monkeypatch.setattr(queries, "LIMITS", replace(queries.LIMITS, rows=3))
    outcome = check('sql = "FROM range(1000)"', "--format", "json")
    assert len(json.loads(outcome.out)) == 3 and "rule r has more violations than" in outcome.err


def test_no_violations_says_what_was_not_seen(check):
    outcome = check('forbid = "library:pickle"')
    assert (outcome.code, outcome.out) == (0, "")
    assert "no violations of 1 rule" in outcome.err and "not read (1, such as Report.groovy)" in outcome.err
    assert "no indexed code uses 'library:pickle'" in outcome.err


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ('forbids = "a"', "unknown key 'forbids': write `forbid`"),
        ('from = "a"', "nothing to check"),
        ('forbid = "a"\nsql = "b"', "both `forbid` and `sql`"),
        ('sql = "b"\ntests = true', "`tests` does not go with `sql`"),
        ("forbid = []", "empty list"),
        ("no_cycles = true", "takes text or a list"),
        ('forbid = "a"\ntests = "no"', "true or false"),
        ('forbid = "lib:a"', "unknown prefix"),
        ('forbid = "a"\nedge_types = "tests"', "choose from imports"),
        ('layers = ["shop"]', "takes 2 to"),
        ('layers = ["shop", "library:a"]', "can only be forbidden"),
        ('from = "shop"\nforbid = "shop/"', "on both sides"),
        ('forbid = "shop"\nrepos = "shops"', "'shops', which has no build"),
        ('layers = ["shop/web", "shop"]', "both hold shop/web/__init__.py"),
        ('layers = ["shop/web", "shop/domian"]', "'shop/domian' matches no indexed file"),
        ('from = "domain"\nforbid = "library:a"', "'domain' matches no indexed file"),
        ('forbid = ["shop/web", "package:sqlalchemy"]', "use library:"),
        ('forbid = "team:nobody"', "as CODEOWNERS has it"),
        ('from = "tests"\nforbid = "shop"', "matches only tests"),
        ('from = "shop"\nforbid = "billing"', "no repository has two of its folders"),
        ('from = "shop"\nforbid = "api"\nrepos = ["shop", "billing"]', "matches no file of billing"),
        ('no_cycles = "shop"', "a cycle needs two members"),
        ("sql = \"FROM read_text('codelake.toml')\"", "read_text() is not a macro of the lake"),
        ('sql = "FROM import_cycles"', "use `no_cycles`"),
    ],
)
def test_a_mistake_is_one_line_that_names_the_rule(check, keys, words):
    outcome = check(keys)
    assert (outcome.code, outcome.out) == (2, "")
    assert outcome.err.startswith("codelake: rule r: ") and outcome.err.count("\n") == 1 and words in outcome.err


def test_without_rules_it_says_how_to_add_one(indexed):
    outcome = indexed.attempt("check")
    assert outcome.code == 2 and "has no rules: add one like [rules." in outcome.err


def test_files_that_are_named_like_tests_or_are_not_in_the_graph_count(space, tmp_path):
    space.index(
        {
            "shop/__init__.py": "",
            "shop/web/views.py": "",
            "shop/web/look.json": "{}",
            "shop/domain/cart.py": "from shop.domain import ab_test\nfrom shop.web.api_pb2 import Req\neval('1')\n",
            "shop/domain/ab_test.py": "import shop.web.views\n",
            "shop/domain/test_cart.py": "import shop.web.views\n",
            "shop/domain/look.ts": "import look from '../web/look.json'\n",
        }
    )
    (tmp_path / "rules.toml").write_text('[rules.r]\nfrom = "shop/domain/"\nforbid = ["shop/web/", "library:eval"]\n')
    rows = json.loads(space.attempt("check", "--rules", tmp_path / "rules.toml", "--format", "json").out)
    assert sorted((row["path"].removeprefix("shop/domain/"), row["target"]) for row in rows) == [
        ("ab_test.py", "shop/web/views.py"),
        ("cart.py", "builtins.eval"),
        ("cart.py", "shop.web.api_pb2"),
        ("look.ts", "shop/web/look.json"),
    ]
