"""Terraform, SQL, Protocol Buffers, GraphQL and stylesheets: saved in other ways, broken, and across files."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from extractors.extract import extract
from extractors.registry import matching

SAMPLES = {
    "a.tf": 'variable "v" {\n  default = "hunter2"\n}\nresource "a" "b" {\n  c = [for d in var.v : module.m.o]\n}\n',
    "a.sql": "CREATE TABLE a (b text DEFAULT 'hunter2' REFERENCES c (d));\nALTER TABLE a ADD e int;\n"
    "CREATE FUNCTION f (g text = 'hunter2') AS $$ BEGIN SELECT 1 FROM a JOIN b ON c ; END $$ ;\n",
    "a.proto": 'syntax = "proto2";\nimport "b.proto";\nmessage A { optional B b = 1 [default = "hunter2"]; }\n',
    "a.graphql": 'type Query {\n  a(b: String = "hunter2"): A\n}\nquery Q { a { ...F } }\n',
    "a.css": '@import url( "b.css" );\n.a , #b { --c: "hunter2"; color: var( --c ) }\n',
    "a.scss": '@use "b" as c;\n$d: "hunter2";\n@mixin e ( $f ) { .g { &-h { @include c.i( $d ); } } }\n',
}


def facts_of(name, data):
    return extract(name, data, matching(name))


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_gives_the_same_facts(name, encoding):
    clean = facts_of(name, SAMPLES[name].encode())
    assert clean.status == "indexed"
    assert clean.links
    assert facts_of(name, SAMPLES[name].replace("\n", "\r\n").encode(encoding)) == clean


@pytest.mark.parametrize("name", SAMPLES)
def test_no_value_is_stored(name):
    assert "hunter2" not in repr(facts_of(name, SAMPLES[name].encode()))


@pytest.mark.parametrize(
    ("name", "text", "status", "reason", "kept"),
    [
        ("a.tf", 'variable "a" {}\nresource "b" "c" { d = = }\n', "partial", "line 2", "var.a"),
        ("a.sql", "CREATE TABLE a (b int;\nCREATE TABLE c (d int);", "partial", "line 1", "c.d"),
        ("a.sql", "CREATE TABLE a (b int);\nSELECT 'open", "partial", "never closed", "a.b"),
        ("a.proto", "message A {}\nmessage B { = }\n", "partial", "line 2", "A"),
        ("a.css", ".a {}\n.b { color: red", "partial", "line 2", ".b"),
        ("a.graphql", "type A {\n  b: }", "failed", "line 2", None),
        ("a.graphql", "{a" * 50_000, "failed", "nested too deeply", None),
        ("a.css", ".a{color:red}" * 1000, "skipped", "minified", None),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_has_a_reason_and_keeps_what_can_be_read(name, text, status, reason, kept):
    facts = facts_of(name, text.encode())
    assert facts.status == status
    assert reason in facts.reason
    assert kept is None or kept in {definition.symbol for definition in facts.definitions}


@pytest.mark.parametrize("name", SAMPLES)
@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.data())
def test_a_file_with_words_missing_or_moved_does_not_crash_its_extractor(name, data):
    words = st.lists(st.sampled_from(SAMPLES[name].split()), max_size=6)
    cut = data.draw(st.integers(0, len(SAMPLES[name])))
    text = SAMPLES[name][:cut] + " ".join(data.draw(words))
    assert "extractor fault" not in (facts_of(name, text.encode()).reason or "")


def test_an_alteration_or_extension_has_its_edges_start_at_the_original_definition(space):
    space.index(
        {
            "1.sql": "CREATE TABLE a (id int); CREATE TABLE b (a_id int);",
            "2.sql": "ALTER TABLE b ADD FOREIGN KEY (a_id) REFERENCES a (id), ADD note text;",
            "1.graphql": "interface I { id: ID } type T { id: ID }",
            "2.graphql": "extend type T implements I { name: String }",
        },
        "--skip-blame",
    )
    assert space.edges("references") == {("1.sql::b", "1.sql::a"), ("1.sql::b.a_id", "1.sql::a.id")}
    assert space.edges("implements") == {("1.graphql::T", "1.graphql::I")}
    assert {("1.sql::b", "2.sql::b.note"), ("1.graphql::T", "2.graphql::T.name")} <= space.edges("contains")


def test_a_script_that_takes_too_long_is_given_up():
    assert extract("a.sql", b"SELECT 1;", matching("a.sql"), seconds=-1).reason.startswith("timeout")
