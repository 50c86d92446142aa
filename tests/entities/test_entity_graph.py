"""Notes, records and a repository go in by the front door, through the real model."""

import json
import random
import shutil

import dagster as dg
import networkx as nx
import pytest

from assets.definitions import definitions
from pipeline.entities import layer, tagger
from pipeline.lake.connection import Connection
from pipeline.lake.lake import Lake
from pipeline.query.entities.lookup import list_entities, neighbourhood
from tests.workspace import Workspace

CODE = {
    "CODEOWNERS": "auth/ @acme/identity\nbilling/ @asilva\n",
    "auth/tokens.py": "class TokenStore:\n    def rotate(self): ...\n\n\ndef save_all(): ...\n",
    "billing/invoice.py": "def save_all(): ...\n",
}
NOTES = {
    "journal.md": """\
        # Journal

        The GraphQL gateway depends on the session token system. The machine auth flow
        relies on the `session-token-system`. The mobile app depends on the GraphQL gateway.
        The session token system is owned by Ana Silva.

        - Ana worked on the checkout redesign with Bob.
        - The session token system uses Postgres.
        - The billing service no longer uses Redis.
        - The identity team maintains `tokens.py`.
        - `TokenStore.rotate()` calls `save_all`.
        - The Key Management Service (KMS) is new. The billing service uses KMS.

        ```
        The billing service uses Memcached.
        ```
        """,
    "adr/0001-use-rabbitmq.md": "# 1. Use RabbitMQ\n\nSuperseded by [Use Kafka](0002-use-kafka.md)\n",
    "adr/0002-use-kafka.md": "# 2. Use Kafka\n\nOwner: Priya Patel\n\nWe will use Kafka and PostgreSQL.\n".encode(
        "utf-16"
    ),
    "log.jsonl": "\n".join(
        json.dumps({"agent": who, "note": text})
        for who, text in [("Tank", "Nothing new today."), ("ZeroCool", "I worked on the GitHub App integration.")]
    ),
    "page.html": "<p>Token format mismatch caused the auth outage.</p>",
    "tool.py": "# The billing service uses Jenkins.\n",
}
RELATIONS = {
    ("GraphQL gateway", "depends_on", "session token system"),
    ("machine auth flow", "depends_on", "session token system"),
    ("mobile app", "depends_on", "GraphQL gateway"),
    ("Ana Silva", "owns", "session token system"),
    ("Ana Silva", "worked_on", "checkout redesign"),
    ("session token system", "uses", "PostgreSQL"),
    ("identity team", "owns", "auth/tokens.py"),
    ("billing service", "uses", "Key Management Service"),
    ("ADR 2: Use Kafka", "supersedes", "ADR 1: Use RabbitMQ"),
    ("Priya Patel", "owns", "ADR 2: Use Kafka"),
    ("ADR 2: Use Kafka", "uses", "Kafka"),
    ("ADR 2: Use Kafka", "uses", "PostgreSQL"),
    ("ZeroCool", "worked_on", "GitHub App integration"),
    ("token format mismatch", "caused", "auth outage"),
}
ALL = "SELECT source, relation, target FROM relations"


def with_notes(space, notes):
    space.run("docs", "add", space.write(notes, "notes"))
    space.run("docs", "index")
    return space


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    space = Workspace(tmp_path_factory.mktemp("team"))
    space.commit(CODE, author="asilva")
    space.commit({".mailmap": "Ana Silva <asilva@example.test>\n"})
    space.index()
    return with_notes(space, NOTES)


def test_the_relations_are_those_that_the_notes_assert(team):
    assert set(team.sql(ALL)) == RELATIONS


def test_a_relation_keeps_its_sentence_and_place(team):
    found = team.sql("SELECT source, parse_filename(path) AS file, place, sentence FROM relations")
    assert ("mobile app", "journal.md", "line 4", "The mobile app depends on the GraphQL gateway.") in found
    assert ("ZeroCool", "log.jsonl", "line 2", "I worked on the GitHub App integration.") in found


def test_entities_have_kinds_and_aliases(team):
    listed = {row["name"]: (row["kind"], row["aliases"]) for row in team.rows("entities", "list")}
    assert listed["Ana Silva"] == ("person", ["Ana"])
    assert listed["Bob"] == ("person", [])  # only the model can tell
    assert listed["session token system"] == ("system", ["session-token-system"])
    assert listed["PostgreSQL"] == ("tool", ["Postgres"])
    assert listed["Key Management Service"] == ("system", ["KMS"])
    kinds = {
        "ADR 2: Use Kafka": "decision",
        "auth/tokens.py": "file",
        "checkout redesign": "task",
        "auth outage": "concept",
    }
    assert {name: listed[name][0] for name in kinds} == kinds
    assert [row["name"] for row in team.rows("entities", "list", "--kind", "Person", "--limit", 1)] == ["Ana Silva"]


def test_show_finds_any_name_and_goes_as_deep_as_asked(team):
    def around(*words):
        return {(row["depth"], row["source"], row["target"]) for row in team.rows("entities", "show", *words)}

    assert around("The Mobile App") == {(1, "mobile app", "GraphQL gateway")}
    assert around("mobile-app", "--depth", 2) - around("mobile app") == {(2, "GraphQL gateway", "session token system")}
    assert around("adr-1") == {(1, "ADR 2: Use Kafka", "ADR 1: Use RabbitMQ")}
    unknown = team.attempt("entities", "show", "sesion token system")
    assert unknown.code == 2 and "did you mean 'session token system'" in unknown.err


def test_a_document_has_edges_to_what_it_names_without_doubt(team):
    journal = str(team.folder / "notes/journal.md")
    assert team.edges("documents") == {(journal, "auth/tokens.py::"), (journal, "auth/tokens.py::TokenStore.rotate")}
    team.run("verify")


def test_people_meet_their_nodes(team):
    met = team.sql(
        "SELECT e.name, n.kind, n.symbol FROM entities e JOIN entity_nodes USING (entity_id)"
        " JOIN nodes n USING (node_hash) WHERE e.kind = 'person'"
    )
    assert set(met) == {
        ("Ana Silva", "author", "asilva@example.test"),
        ("Ana Silva", "user", "@asilva"),
        ("identity team", "team", "@acme/identity"),
    }
    shown = team.run("entities", "show", "Ana").out
    assert "auth/tokens.py -authored_by-> Ana Silva" in shown and "billing/invoice.py -owned_by-> @asilva" in shown


def test_ask_puts_what_was_asked_first_and_quotes_its_sources(team):
    rows = team.rows("ask", "what depends on the session token system?")
    assert [row["source"] for row in rows[:3]] == ["GraphQL gateway", "machine auth flow", "mobile app"]
    assert "text" in {row["found_by"] for row in rows}
    assert all(row["path"] and row["place"] and row["evidence"] for row in rows)
    assert team.rows("ask", "What does the session token system depend on?")[0]["target"] == "PostgreSQL"
    assert team.rows("ask", "Who owns the session token system?")[0]["source"] == "Ana Silva"
    assert team.rows("ask", "Who owns session tokens?")[0]["source"] == "Ana Silva"
    plain = team.run("ask", "why did logins break?")
    assert "Passages" in plain.out.splitlines() and "names no known entity" in plain.err


def test_pages_leave_alone_what_a_person_wrote_or_edited(team, tmp_path):
    (tmp_path / "Kafka.md").write_text("Mine")
    assert "kept" in team.run("entities", "pages", tmp_path).err
    page, stale = tmp_path / "ana-silva.md", tmp_path / "gone.md"
    assert "[`session token system`](session-token-system.md)" in page.read_text()
    shutil.copy(page, stale)
    page.write_text(edited := page.read_text() + "\nOn leave in May.\n")
    team.run("entities", "pages", tmp_path)
    assert (page.read_text(), (tmp_path / "Kafka.md").read_text(), stale.exists()) == (edited, "Mine", False)
    assert len(list(tmp_path.iterdir())) == len(team.rows("entities", "list"))
    assert team.attempt("entities", "pages", page).code == 2


def test_the_graph_follows_the_notes_and_the_code(space, monkeypatch):
    space.index({"cart.py": "def add_item(): ...\n"})
    with_notes(space, {"a.md": "Marco maintains `add_item`.\n", "b.md": "The search service uses Redis.\n"})
    monkeypatch.setattr(tagger, "load_tagger", None)  # sentences that were tagged are not tagged again
    assert len(space.edges("documents")) == 1
    space.index({"cart.py": "def add(): ...\n"})
    assert space.sql("FROM edges WHERE edge_type = 'documents'") == []
    space.write({"b.md": "The search service no longer uses Redis.\n"}, "notes")
    space.run("docs", "index")
    assert space.sql(ALL) == [("Marco", "owns", "add_item")]
    before = space.rows("entities", "list")
    space.run("entities", "pages", space.folder / "notes/entities")
    space.run("docs", "index")
    assert space.rows("entities", "list") == before
    space.run("docs", "remove", space.folder / "notes")
    assert space.rows("entities", "list") == []


def test_precomputed_and_live_neighbourhoods_are_those_of_a_plain_search(space, monkeypatch):
    monkeypatch.setattr(layer, "PRECOMPUTED_ENTITIES", 6)
    draw = random.Random(8)
    pairs = {tuple(f"part{number}" for number in draw.sample(range(14), 2)) for _ in range(16)}
    with_notes(space, {"parts.md": "".join(f"`{source}` uses `{target}`.\n" for source, target in sorted(pairs))})
    connection, graph = Connection(Lake.open(space.lake)), nx.Graph(pairs)
    assert space.sql("SELECT count(DISTINCT entity_id), max(depth) FROM entity_neighbourhoods") == [(6, 3)]
    for entity in list_entities(connection).records():
        steps = nx.shortest_path_length(graph, entity["name"])
        depths = {(1 + min(steps[a], steps[b]), a, b) for a, b in pairs if a in steps}
        for depth in (2, 3, 4):
            found = neighbourhood(connection, [entity["entity_id"]], depth).records()
            assert sorted((row["depth"], row["source"], row["target"]) for row in found) == sorted(
                each for each in depths if each[0] <= depth
            )


def test_the_nightly_job_builds_the_graph(space):
    space.run("docs", "add", space.write({"a.md": "The search service uses Redis.\n"}, "notes"))
    job = definitions(Lake.open(space.lake)).resolve_job_def("index_documents")
    assert job.execute_in_process(instance=dg.DagsterInstance.ephemeral()).success
    assert space.sql(ALL) == [("search service", "uses", "Redis")]


def test_a_missing_model_is_an_error_and_the_documents_stay(space):
    space.run("docs", "add", space.write({"a.md": "Marco uses Redis.\n"}, "notes"))
    with (space.lake / "codelake.toml").open("a") as config:
        config.write(f"\n[entities]\nmodel = '{space.folder}'\n")
    failed = space.attempt("docs", "index")
    assert failed.code == 3 and "[entities]" in failed.err
    assert len(space.rows("docs", "search", "Redis")) == 1
    assert space.attempt("entities", "list").code == 2


def test_without_the_extra_the_install_line_is_named(space, monkeypatch):
    monkeypatch.setattr("pipeline.entities.find_spec", lambda name: name != "safetensors")
    with_notes(space, {"a.md": "Marco uses Redis.\n"})
    assert "codelake[entities]" in space.attempt("entities", "list").err
    asked = space.run("ask", "who uses Redis?")
    assert "Marco uses Redis" in asked.out and "codelake[entities]" in asked.err
