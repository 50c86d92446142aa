"""A review fails only on the violations that its change adds."""

import json

import pytest

from pipeline.lake.config import Source
from pipeline.lake.lake import Lake
from pipeline.mcp.building import review_text
from tests.workspace import Workspace

CART = "from web.views import render\n\n\ndef total(items):\n    count = len(items)\n    return render(count)\n"
BASE = {
    "domain/cart.py": CART,
    "domain/money.py": "def cents(): ...\n",
    "web/views.py": "from domain.money import cents\n\n\ndef render(value):\n    return cents()\n",
}
RULES = """
[rules.pure]
from = "domain"
forbid = "web"
reason = "Ask @acme/core."

[rules.acyclic]
no_cycles = "*"

[rules.elsewhere]
repos = "billing"
forbid = "web"
"""
QUERY = "[rules.short]\nsql = \"SELECT path, start_line, symbol FROM nodes WHERE signature LIKE '%(items)%'\"\n"


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    space = Workspace(tmp_path_factory.mktemp("new_violations"))
    space.commit(BASE)
    return space


@pytest.fixture
def review(checkout, tmp_path):
    def run(changes, rules=RULES, *flags):
        checkout.write(changes)
        (tmp_path / "rules.toml").write_text(rules)
        words = ("--path", checkout.repo, "--rules", tmp_path / "rules.toml", "--fail-on", "rules")
        return checkout.attempt("review", "HEAD", *words, *flags)

    yield run
    checkout.git("checkout", "-q", ".")
    checkout.git("clean", "-fdq")


def test_a_violation_that_moved_or_was_renamed_is_not_new(review):
    changes = {
        "domain/cart.py": None,
        "domain/basket.py": '"""The basket."""\n\n' + CART.replace("views", "pages") + "\n\nLIMIT = 3\n",
        "web/views.py": None,
        "web/pages.py": BASE["web/views.py"],
    }
    outcome = review(changes, RULES + QUERY)
    assert outcome.code == 0, outcome.out
    assert "No new violation of 3 rules (5 known)" in outcome.out and "were not checked: elsewhere" in outcome.out


def test_a_use_from_another_definition_is_new(review, checkout):
    changes = {"domain/cart.py": CART + "\n\ndef tax():\n    return render(0)\n"}
    outcome = review(changes)
    assert outcome.code == 1 and "new violations: 1" in outcome.err
    entry = "- `pure` at `domain/cart.py:10`: tax calls render in `web/views.py`; domain must not use web"
    assert f"{entry} (Ask `@acme/core.`)\n" in outcome.out
    rules = json.loads(review(changes, RULES, "--format", "json").out)["rules"]
    assert [(one["rule"], one["line"], one["source"]) for one in rules["violations"]] == [("pure", 10, "tax")]

    (checkout.lake / "codelake.toml").write_text(RULES)
    assert entry in review_text(Lake.open(checkout.lake), "shop", Source(str(checkout.repo)), "HEAD", 9_000)
    (checkout.lake / "codelake.toml").unlink()


def test_a_change_may_add_a_rules_folder_but_not_take_it_away(review):
    changes = {"jobs/mail.py": "import web.views\n"}
    assert review(changes, '[rules.r]\nfrom = "jobs"\nforbid = "web"').code == 1
    outcome = review({"web/views.py": None})
    assert outcome.code == 2 and "rule pure: 'web' matches no indexed file" in outcome.err
    assert "### Rules that could not be checked" in outcome.out


def test_a_review_cannot_pass_for_lack_of_rules(checkout):
    outcome = checkout.attempt("review", "HEAD", "--path", checkout.repo, "--fail-on", "rules")
    assert outcome.code == 2 and "pass --rules FILE" in outcome.err
