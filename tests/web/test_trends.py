"""The values of the trends and of the changes between days, through the routes."""

from datetime import date, timedelta

import pytest
from fastapi.testclient import TestClient
from hypothesis import given
from hypothesis import strategies as st

from pipeline.trends.days import MAX_DAYS, _thinned
from pipeline.web.access import Access
from pipeline.web.app import build_app
from tests.advisories.records import record
from tests.processes import until
from tests.web.migration import DAYS, migration

FUNCTIONS = "FROM nodes WHERE kind IN ('function', 'method') AND NOT is_test"
BY_REPO = {
    "lines": "SELECT repo, sum(end_line) FROM nodes WHERE kind = 'file' AND NOT is_test GROUP BY ALL",
    "files": "SELECT repo, count(*) FROM nodes WHERE kind = 'file' AND NOT is_test GROUP BY ALL",
    "functions": f"SELECT repo, count(*) {FUNCTIONS} GROUP BY ALL",
    "complexity": f"SELECT repo, avg(complexity) {FUNCTIONS} GROUP BY ALL",
}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return migration(tmp_path_factory.mktemp("trends"))


@pytest.fixture(scope="module")
def visitor(shop):
    with TestClient(build_app(shop.lake, Access()), base_url="http://localhost") as client:
        yield client


def curve(visitor, **values):
    def measured():
        answer = visitor.get("/api/trend", params=values)
        assert answer.status_code == 200, answer.text
        return not answer.json()["waiting"] and answer.json()

    return until(measured)


def trend(visitor, **values):
    found = curve(visitor, **values)
    return {each["name"]: [each["values"][found["days"].index(day)] for day in DAYS] for each in found["series"]}


def test_each_day_has_the_value_of_its_build(shop, visitor):
    for measure, query in BY_REPO.items():
        days = [dict(shop.sql(query, "--at", day)) for day in DAYS]
        assert trend(visitor, measure=measure) == {repo: [day[repo] for day in days] for repo in ("lib", "shop")}


def test_a_file_counts_for_the_teams_that_owned_it_on_each_day(visitor):
    assert trend(visitor, measure="functions", by="team") == {
        "@acme/cart": [3, 3, 2],
        "@acme/pay": [0, 2, 2],
        "@acme/risk": [0, 2, 2],
        "no owner": [2, 1, 1],
        "platform": [2, 2, 1],
    }


def test_a_removed_function_has_had_call_sites_in_another_repository(visitor):
    assert trend(visitor, measure="call_sites", symbol="corp.api.old") == {"shop": [3, 3, 0]}
    assert trend(visitor, measure="call_sites", symbol="new", by="none") == {"all": [0, 0, 3]}
    assert trend(visitor, measure="call_sites", symbol="yaml.load", by="language") == {"python": [1, 1, 1]}
    assert trend(visitor, measure="call_sites", symbol="refund", by="none") == {"all": [0, 0, 0]}


def test_a_public_name_stands_for_its_definition_and_a_late_symbol_has_a_note(shop, visitor):
    (external,) = shop.sql("SELECT node_hash FROM nodes WHERE kind = 'external' AND symbol = 'corp.api.new'")[0]
    assert curve(visitor, measure="call_sites", symbol=external)["symbol"] == "new"
    (note,) = curve(visitor, measure="call_sites", symbol="undo_a_payment_made_twice")["notes"]
    assert f"is there since {DAYS[1]}" in note


def test_a_rule_that_is_a_query_is_measured_again_when_a_layer_changes(space):
    space.index({"requirements.txt": "pyyaml==5.3\n", "a.py": "import yaml\n"})
    (space.lake / "codelake.toml").write_text('[rules.safe]\nsql = "SELECT repo, advisory FROM exposures"\n')
    with TestClient(build_app(space.lake, Access()), base_url="http://localhost") as visitor:
        for count in (1, 2):
            name = f"OSV-{count}"
            space.run("advisories", "load", space.write({f"{name}.json": record(name, "PyPI", "pyyaml", "6")}, "osv"))
            assert curve(visitor, measure="violations")["series"] == [{"name": "shop", "values": [count]}]


def test_days_are_measured_without_keeping_their_builds(shop, visitor):
    def restored():
        return sorted((shop.lake / "cache/restored").rglob("adjacency"))

    before = restored()
    assert trend(visitor, measure="tested_share", repo="shop") == {"shop": [0, 1 / 6, 1 / 5]}
    assert restored() == before
    again = TestClient(build_app(shop.lake, Access()), base_url="http://localhost")
    assert again.get("/api/trend?measure=tested_share&repo=shop&by=team").json()["waiting"] == 0


def test_a_rule_that_cannot_be_evaluated_has_no_value_and_a_note(visitor):
    found = trend(visitor, measure="violations", by="rule")
    assert found == {"pay-stands-alone": [0, 2, 2], "undo-is-pure": [None, 0, 0]}
    (note,) = curve(visitor, measure="violations")["notes"]
    assert note.startswith("the rule undo-is-pure is not counted on 1 of 5 days")


@pytest.mark.parametrize("by", ["repo", "team", "language", "none"])
@pytest.mark.parametrize(
    "chosen", [{"measure": "files"}, {"measure": "violations"}, {"measure": "call_sites", "symbol": "old"}]
)
def test_a_count_is_the_number_of_the_rows_behind_it(visitor, chosen, by):
    found = trend(visitor, **chosen, by=by)
    assert any(values[1] for values in found.values())
    for series, values in found.items():
        rows = visitor.get("/api/trend/rows", params=chosen | {"by": by, "series": series, "day": DAYS[1]}).json()
        assert rows["total"] == len(rows["rows"]) == values[1]


def test_a_range_ends_at_the_chosen_day(visitor):
    assert curve(visitor, at=DAYS[2], days=2)["days"] == ["2024-03-03", DAYS[2]]


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("measure=size", "unknown measure"),
        ("by=rule", "only violations"),
        ("measure=call_sites", "needs a `symbol`"),
        ("measure=call_sites&symbol=main", "names 2 symbols"),
        ("at=2020-01-01", "no build for"),
    ],
)
def test_a_mistake_in_a_trend_is_named(visitor, query, cause):
    assert cause in visitor.get(f"/api/trend?{query}").json()["detail"]


@given(st.sets(st.integers(0, 20_000), min_size=1, max_size=40), st.integers(0, 3_000))
def test_thinning_keeps_the_last_day_and_few_enough(scattered, run):
    days = [(date(1990, 1, 1) + timedelta(number)).isoformat() for number in sorted(scattered | set(range(run)))]
    kept = _thinned(days)
    assert kept == days if len(days) <= MAX_DAYS else 1 < len(kept) <= MAX_DAYS
    assert kept == sorted(set(kept) & set(days))
    assert kept[-1] == days[-1]


def test_cypher_and_a_past_day_are_downloaded_too(visitor):
    text = "MATCH (f:Function {name: 'refund'}) RETURN f.name AS name"
    answer = visitor.post("/api/download", json={"language": "cypher", "text": text, "at": DAYS[0], "format": "csv"})
    assert answer.text == "name\r\nrefund\r\n"


@pytest.mark.parametrize("days", [DAYS[:2], DAYS[::2], DAYS[::-2]])
def test_the_changes_between_compacted_days_are_those_between_their_builds(shop, visitor, days):
    query = "SELECT node_hash, body_hash FROM nodes WHERE repo = 'shop' AND kind <> 'external' AND node_id IS NOT NULL"
    old, new = (dict(shop.sql(query, "--at", day)) for day in days)
    wanted = {node: "changed" for node in old.keys() & new.keys() if old[node] != new[node]}
    wanted |= dict.fromkeys(new.keys() - old.keys(), "added") | dict.fromkeys(old.keys() - new.keys(), "removed")
    found = visitor.get("/api/diff", params={"repo": "shop", "before": days[0], "after": days[1]}).json()
    assert {row["node_hash"]: row["change"] for row in found["changes"]} == wanted != {}


def test_the_source_of_an_edge_is_the_definition_around_its_site(shop, visitor):
    (elsewhere,) = shop.sql("SELECT node_hash FROM nodes WHERE name = 'charge'")[0]
    site = {"node_hash": elsewhere, "side": "before", "path": "cart/basket.py", "line": 5}
    found = visitor.get("/api/diff/source", params={"repo": "shop", "before": DAYS[0]} | site).json()
    assert found["before"] == {"path": "cart/basket.py", "line": 3, "is_at_hand": True}
