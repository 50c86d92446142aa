"""The sections of a review, on an application that another repository imports."""

import json

import msgspec
import pytest
from markdown_it import MarkdownIt

from pipeline.review.findings import Broken, Review, Unread, Use
from pipeline.review.markdown import as_markdown
from tests.review.changes import commit_sides, sides
from tests.workspace import Workspace

BILLING = """\
from shop import tax, total
def invoice():
    return tax(1)
def receipt():
    return total([])
import cart_pb2_grpc, kafka
def close(channel):
    cart_pb2_grpc.CartStub(channel).Empty(1)
    return list(kafka.KafkaConsumer("added"))
"""


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    space = Workspace(tmp_path_factory.mktemp("review"))
    space.index({"billing.py": BILLING, "cart.proto": sides("application")[0]["cart.proto"]}, repo="billing")
    (space.lake / "codelake.toml").write_text('[projects.store]\nrepos = ["shop", "billing"]\n')
    commit_sides(space, "application")
    return space


@pytest.fixture(scope="module")
def outcome(shop):
    return shop.attempt("review", "main...HEAD", "--path", shop.repo / "web", "--format", "json", "--fail-on", "broken")


@pytest.fixture(scope="module")
def found(outcome):
    return msgspec.json.decode(outcome.out, type=Review)


def test_a_finding_fails_the_command_after_the_report(outcome):
    assert outcome.code == 1
    assert json.loads(outcome.out)["repo"] == "shop"
    assert "the review failed (broken symbols: 3)" in outcome.err


def test_current_is_not_moved(shop, found):
    assert shop.sql("SELECT DISTINCT repo FROM nodes") == [("billing",)]
    assert shop.sql("SELECT count(*) FROM nodes WHERE name = 'discount'", "--at", found.head) == [(1,)]


def test_users_in_other_repositories_and_over_http_are_broken(found):
    uses = {one.symbol: [(use.repo, use.path, use.line, use.symbol) for use in one.uses] for one in found.broken}
    assert uses == {
        "GET /api/coupons": [("shop", "web/App.tsx", 3, "Coupons")],
        "Cart.Empty": [("billing", "billing.py", 8, "close")],
        "tax": [("billing", "billing.py", 3, "invoice")],
    }
    assert [(service.repo, service.nearest) for service in found.services] == [("billing", "receipt")]


def test_interfaces_and_the_pages_behind_them(found):
    assert {(one.kind, one.name, one.change) for one in found.interfaces} == {
        ("route", "GET /api/coupons", "removed"),
        ("route", "GET /api/vouchers", "added"),
        ("env_var", "MARKUP", "added"),
        ("route", "POST /api/orders", "reached"),
        ("table", "orders", "reached"),
        ("rpc", "Cart.Empty", "removed"),
        ("rpc", "Cart.Add", "reached"),
        ("topic", "added", "reached"),
    }
    pages = {(page.url, page.route) for page in found.pages}
    assert pages == {("/checkout", "POST /api/orders"), ("/coupons", "GET /api/coupons")}


def test_tests_and_untested_functions(found):
    assert {test.id for test in found.tests} == {"tests/test_till.py::test_ring", "tests/test_till.py::TillTest"}
    assert {one.symbol for one in found.untested if not one.possibly_reached} >= {"discount"}
    assert {"total", "tax", "open_shop"}.isdisjoint(one.symbol for one in found.untested)  # `tax` only gained a comment


def test_owners_cycles_and_unread_files(found):
    owners = {(one.owner, one.reason) for one in found.owners}
    assert owners == {("@acme/payments", "changed"), ("@acme/writers", "changed"), ("@acme/web", "broken")}
    assert found.cycles == [["shop/pricing.py:2", "shop/api.py:3"]]
    assert [(one.path, one.is_source) for one in found.unread] == [
        ("shop/Legacy.groovy", True), ("shop/draft.py", True), ("README.md", False),
    ]  # fmt: skip


def test_markdown_has_every_section_and_builds_nothing_again(shop, found):
    outcome = shop.attempt("review", "main...change", "--path", shop.repo, "--fail-on", "untested")
    assert outcome.code == 1
    assert "building" not in outcome.err
    assert outcome.out == as_markdown(found)
    for text in (
        "`tax` in `shop/pricing.py` is no longer exported",
        "- `billing.py:3` of `billing` in `invoice`",
        "variable `MARKUP` **added**; no indexed manifest sets it",
        "topic `added` reached by `Cart.Add`; received by `billing.py:9` of `billing`",
        "`/checkout` reached through `POST /api/orders`",
        "\ntests/test_till.py::test_ring\n",
        "`@acme/writers`: changed `README.md`",
        "`shop/draft.py`: read in part: syntax error at line 1",
    ):
        assert text in outcome.out
    assert "Left out" not in outcome.out


@pytest.mark.parametrize("most", [1_000, 4_000, 16_000])
def test_a_long_report_is_cut_and_says_so(found, most):
    uses = [Use(False, "shop", f"{'deep/' * 50}{number}.py", 1, "user") for number in range(200)]
    many = [Broken(f"gone{number}", "function", "a.py", 1, "removed", None, uses) for number in range(300)]
    text = as_markdown(msgspec.structs.replace(found, broken=many, tests=found.tests * 500), most)
    assert len(text) <= most
    assert "**300 broken symbols**" in text
    assert "Left out: " in text


def test_names_from_the_code_stay_text(found):
    name = "a`b\n# <img src=x> [x](http://example.test) @ann ```"
    hostile = msgspec.structs.replace(
        found,
        broken=[Broken(name, "function", name, 1, "renamed", name, [Use(False, name, name, 1, name, f"no `{name}`")])],
        tests=[msgspec.structs.replace(found.tests[0], id=name)],
        unread=[Unread(name, name, True)],
        notes=[f"see {name}"],
    )
    tokens = MarkdownIt().parse(as_markdown(hostile))
    inline = [child for token in tokens for child in token.children or ()]
    assert {child.type for child in inline} <= {"text", "code_inline", "strong_open", "strong_close"}
    assert not any(
        "@ann" in child.content or "example.test" in child.content for child in inline if child.type == "text"
    )
    assert "h1" not in {token.tag for token in tokens}
