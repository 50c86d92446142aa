"""`callers`, `callees`, `explain`, `path`, `tree` and `affected`, on a service and the web app that calls it."""

import subprocess

import pytest

from extractors import registry
from pipeline.query.symbols import CONSTRUCTORS
from tests.projects.test_flows import WEB
from tests.workspace import COMMAND, Workspace

PAY = '''\
class Gateway:
    def charge(self, total): ...


class Card(Gateway):
    def __init__(self):
        self.tries = 0

    def charge(self, total):
        """Take the money."""
        return fee(total)


class Cash(Gateway):
    def charge(self, total):
        return total


def fee(total):
    return total * 2
'''
SHOP = {
    "CODEOWNERS": "pay.py @acme/payments\napi.py @acme/edge\n",
    "pay.py": PAY,
    "orders.py": """
        from pay import Card, Gateway
        def checkout(gateway: Gateway):
            return gateway.charge(1)
        def by_card():
            return checkout(Card())
        def refund(anything):
            return anything.charge(-1)
        """,
    "api.py": """
        from fastapi import FastAPI
        from orders import by_card
        app = FastAPI()
        @app.get("/api/orders")
        def list_orders():
            return by_card()
        """,
    "tests/test_orders.py": "from orders import by_card\ndef test_by_card():\n    by_card()\n",
}


def linked_shop(folder):
    space = Workspace(folder)
    space.commit(SHOP)
    space.index()
    space.index(WEB, "--skip-blame", repo="web")
    space.run("link", "acme", "shop", "web")
    return space


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return linked_shop(tmp_path_factory.mktemp("questions"))


@pytest.fixture
def edited(shop):
    yield shop
    shop.write({"pay.py": PAY})


def listed(space, *words, columns=("symbol",), section=None):
    rows = [row for row in space.rows(*words) if section in (None, row.get("section"))]
    return [row[columns[0]] if len(columns) == 1 else tuple(row[column] for column in columns) for row in rows]


def test_callers_by_depth_with_their_sites(shop):
    assert listed(shop, "callers", "checkout", "--depth", 2, columns=("depth", "symbol", "site")) == [
        (1, "by_card", "orders.py:6"),
        (2, "list_orders", "api.py:7"),
        (2, "test_by_card", "tests/test_orders.py:3"),
    ]
    assert listed(shop, "callers", "checkout", "--min-confidence", 0.9) == []


def test_a_class_is_called_through_its_constructor(shop):
    assert listed(shop, "callers", "Card") == ["by_card"]


@pytest.mark.parametrize("language", CONSTRUCTORS)
def test_constructors_are_those_of_the_extractors(language):
    assert CONSTRUCTORS[language] == registry.language(language).constructors


def test_callers_of_an_override_points_to_its_base(shop):
    assert "it overrides Gateway.charge" in shop.run("callers", "Card.charge").err


def test_a_definition_wins_over_its_module_and_over_a_test(space):
    code = "def pay(): ...\ndef buy():\n    pay()\n"
    space.index({"pay.py": code, "tests/test_pay.py": "def pay(): ...\n"})
    assert listed(space, "callers", "pay") == ["buy"]


def test_callees(shop):
    assert listed(shop, "callees", "by_card") == ["checkout", "Card.__init__"]


@pytest.mark.parametrize("name", ["Card.charge", "pay.Card.charge", "pay.py::Card.charge", " Card.charge() "])
def test_the_ways_to_name_a_symbol(shop, name):
    assert listed(shop, "callees", name) == ["fee"]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("charge", "names 3 symbols; choose one: pay.py::Gateway.charge, pay.py::Card.charge, pay.py::Cash.charge"),
        ("chekout", "did you mean 'checkout'"),
        ("'); DROP VIEW nodes; --", "try `codelake search`"),
        ("", "no symbol or file is named ''"),
    ],
)
def test_a_name_that_means_several_symbols_or_none(shop, name, message):
    outcome = shop.attempt("callers", name)
    assert (outcome.code, outcome.out) == (2, "")
    assert message in outcome.err


def test_unresolved_references_are_pointed_out(shop):
    assert "may hide more uses: charge (1, as at orders.py:8)" in shop.run("callers", "Cash.charge").err
    assert "may hide more callees: charge" in shop.run("callees", "refund").err
    assert shop.run("callers", "fee").err == ""


def test_tree(shop):
    assert shop.run("tree", "list_orders").out.splitlines() == [
        "list_orders  api.py:5",
        "├─ by_card  orders.py:5",
        "│  ├─ checkout  orders.py:3",
        "│  │  └─ Gateway.charge  pay.py:2",
        "│  └─ Card.__init__  pay.py:6",
        "└─ fastapi.FastAPI.get  (external)",
    ]
    assert listed(shop, "tree", "checkout", "--callers") == ["checkout", "by_card", "list_orders", "test_by_card"]


def test_a_path_leads_across_repositories_and_through_an_override(shop):
    assert listed(shop, "path", "OrdersPage", "fee") == [
        "OrdersPage", "useOrders", "GET /api/orders", "list_orders", "by_card", "checkout", "Gateway.charge",
        "Card.charge", "fee",
    ]  # fmt: skip
    assert "but checkout depends on fee" in shop.run("path", "fee", "checkout").err


def test_a_path_between_files_goes_by_what_they_hold(shop):
    assert listed(shop, "path", "api.py", "Card") == ["list_orders", "by_card", "Card.__init__"]


def test_explain(shop):
    out = shop.run("explain", "Card.charge").out
    for part in ("pay.py:9", "11          return fee(total)", "@acme/payments", "dev@example.test"):
        assert part in out
    columns = ("edge_type", "symbol", "provenance", "site")
    assert ("calls", "fee", "ast_resolved", "pay.py:11") in listed(shop, "explain", "Card.charge", columns=columns)


def test_explain_shows_the_source_that_was_indexed(edited):
    edited.write({"pay.py": "# gone\n"})
    assert listed(edited, "explain", "fee", columns=("text",), section="source") == ["\n".join(PAY.splitlines()[-2:])]


def test_affected_reaches_routes_pages_tests_and_owners(shop):
    found = {}
    for section, symbol in listed(shop, "affected", "fee", "--depth", 12, columns=("section", "symbol")):
        found.setdefault(section, []).append(symbol)
    assert found["changed"] == ["fee"]
    assert found["code"][:4] == ["Card.charge", "Gateway.charge", "refund", "checkout"]
    assert "Cash.charge" not in found["code"]
    assert found["route"] == ["GET /api/orders"]
    assert found["page"] == ["/orders"]
    assert found["test"] == ["test_by_card"]
    assert found["owner"] == ["@acme/payments", "@acme/edge"]


def test_a_change_reaches_the_page_of_a_wrapped_class_component(space):
    files = {
        "package.json": '{"dependencies": {"react": "16", "react-router-dom": "5", "react-redux": "5"}}',
        "Cart.js": """
            import React from "react";
            import { connect } from "react-redux";
            export function load() {}
            class Cart extends React.Component {
                componentDidMount() { load(); }
                render() { return <p />; }
            }
            export function save() {}
            const actions = () => ({ onSave: () => save() });
            export default connect(null, actions)(Cart);
            """,
        "App.js": """
            import { Route } from "react-router-dom";
            import Cart from "./Cart";
            const Shop = () => <Cart />;
            const About = () => <p />;
            export const App = () => <div>
                <Route path="/shop" component={Shop} />
                <Route path="/about" component={About} />
            </div>;
            """,
    }
    space.index(files)
    for name in ("load", "save"):
        assert listed(space, "affected", name, "--depth", 8, section="page") == ["/shop"]


def test_the_depth_limits_only_the_code_that_is_listed(shop):
    rows = listed(shop, "affected", "fee", "--depth", 1, columns=("section", "symbol"))
    assert [symbol for section, symbol in rows if section != "owner"] == [
        "fee", "Card.charge", "GET /api/orders", "/orders", "test_by_card",
    ]  # fmt: skip
    assert "4 more symbols depend on it past depth 3" in shop.run("affected", "fee").err
    assert "past depth" not in shop.run("affected", "fee", "--depth", 20).err


def test_an_unresolved_call_gives_a_possible_row(shop):
    possible = dict(listed(shop, "affected", "fee", columns=("symbol", "possible"), section="code"))
    assert possible == {"Card.charge": False, "Gateway.charge": False, "checkout": False, "refund": True}
    assert "possibly via Card.charge (calls)" in shop.run("affected", "fee").out
    assert "refund" not in listed(shop, "affected", "fee", "--min-confidence", 0.6)


def test_a_changed_base_method_reaches_its_overrides(shop):
    assert listed(shop, "affected", "Gateway.charge", "--depth", 1, section="code") == [
        "checkout", "Card.charge", "Cash.charge", "refund",
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [
        ("total * 2", "total * 3", ["fee"]),
        ("return total\n", "return total\n        pass\n", ["Cash.charge"]),
        ('        """Take the money."""\n', "", ["Card.charge"]),
        ("tries = 0", "tries = 1", ["Card.__init__", "Card.tries"]),
        ("class Gateway:", "import os\nclass Gateway:", ["pay.py"]),
    ],
)
def test_a_diff_starts_from_the_innermost_definitions(edited, old, new, changed):
    edited.write({"pay.py": PAY.replace(old, new)})
    assert listed(edited, "affected", "--diff", "HEAD", "--repo", "shop", section="changed") == changed


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-16", "\r\n")])
def test_a_diff_on_stdin(edited, encoding, newline):
    edited.write({"pay.py": PAY.replace("* 2", "* 3")})
    patch = edited.git("diff").replace("\n", newline).encode(encoding)
    words = ["affected", "--diff", "-", "--format", "csv", "--lake", edited.lake]
    out = subprocess.run([*COMMAND, *words], input=patch, capture_output=True, check=True).stdout.decode()
    assert out.splitlines()[1].startswith("changed,0,shop,fee,")


def test_a_diff_that_the_lake_already_holds(space):
    space.commit({"pay.py": PAY})
    space.commit({"pay.py": "def tip(): ...\n\n\n" + PAY.replace("* 2", "* 3"), "notes.bin": b"\0"})
    space.index()
    assert listed(space, "affected", "--diff", "HEAD~..HEAD", section="changed") == ["tip", "fee"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ((), "name a symbol or a file"),
        (("--diff", "HEAD"), "the lake has shop, web"),
        (("fee", "--repo", "nope"), "no repository 'nope'"),
        (("fee", "--repo", "web"), "named 'fee' in web"),
        (("--diff", "nope", "--repo", "shop"), "is not a revision"),
        (("--diff=--output=x", "--repo", "shop"), "is not a revision"),
        (("--diff", "HEAD", "--repo", "web"), "no git repository"),
    ],
)
def test_mistakes_of_affected(shop, words, message):
    outcome = shop.attempt("affected", *words)
    assert outcome.code == 2
    assert message in outcome.err


def test_the_end_of_a_path_places_a_symbol_unless_a_whole_path_does(space):
    space.index(dict.fromkeys(("a/cart.py", "b/till.py", "till.py", "b/my_cart.py"), "def add(): ...\n"))
    for name, path in (("cart.py::add", "a/cart.py"), ("till.py::add", "till.py"), ("shop/till.py::add", "till.py")):
        assert space.rows("explain", name)[0]["path"] == path
