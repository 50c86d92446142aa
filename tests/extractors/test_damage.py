"""Damaged files, and files that expand hugely, get a row with a reason and never fail the build."""

import posixpath
from random import Random

import msgspec
import pytest

from extractors.extract import extract
from extractors.facts import Facts
from extractors.infra import outline
from extractors.registry import matching
from tests.damage import damaged, sample_repositories

SAMPLES = {
    f"{name}/{path}": text
    for name, files in sample_repositories().items()
    for path, text in files.items()
    if matching(path)
}
SERVICES = "services:\n  a:\n    image: b\n"


def facts_of(path, content):
    data = content if isinstance(content, bytes) else content.encode()
    return extract(posixpath.basename(path), data, matching(path))


def test_damaged_files_do_not_crash_an_extractor():
    random = Random(0)
    for path, text in [*SAMPLES.items()] * 3:
        facts = facts_of(path, text := damaged(text, random))
        assert not (facts.reason or "").startswith(("extractor fault", "timeout")), (path, text)
        assert msgspec.msgpack.decode(msgspec.msgpack.encode(facts), type=Facts).status == facts.status


def test_damaged_repositories_are_published_whole(space):
    random = Random(1)
    files = {
        path: (damaged(text, random) if random.random() < 0.6 else text).encode() for path, text in SAMPLES.items()
    }
    rules = "/a/**/b*.py @x/y\n[Docs] @z\n*.[ch] a@b.c\n\\#a\\ b @q\n"
    space.index(files | {"CODEOWNERS": "\n".join(damaged(rules, random) for _ in range(30))}, "--skip-blame")
    assert space.sql("FROM quarantine") == []
    assert space.sql("SELECT path FROM files WHERE regexp_matches(reason, 'fault|died|timeout')") == []
    assert space.sql("SELECT count(*) FROM edges")[0][0] > 1000


def test_a_url_of_many_slashes_does_not_stall_the_run(space):
    space.index({"a.ts": f'function load() {{ fetch("{"/" * 80}x") }}'}, "--skip-blame")
    assert space.sql("SELECT status FROM files") == [("indexed",)]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_every_kind_of_file_reads_the_same_as_windows_saves_it(encoding):
    for path, text in {matching(path): (path, text) for path, text in SAMPLES.items()}.values():
        assert facts_of(path, text.replace("\n", "\r\n").encode(encoding)) == facts_of(path, text), path


def test_a_byte_order_mark_is_dropped_before_a_byte_that_is_not_utf_8():
    assert facts_of("a.py", b"\xef\xbb\xbfdef f(): ...  # caf\xe9\n") == facts_of("a.py", "def f(): ...  # café\n")


def test_an_escaped_surrogate_in_css_is_the_replacement_character():
    names = [found.name for found in facts_of("a.css", r".a\d83d, .b\00DE00c, .c\d83d1 {}").definitions[1:]]
    assert names == ["a\ufffd", "b\ufffdc", "c\U000d83d1"]


def test_unicode_separators_end_no_line_of_yaml():
    facts = facts_of("compose.yaml", SERVICES + "    # one\u2028two\x85three\n  c:\n    image: d\n")
    assert [(found.name, found.start_line) for found in facts.definitions[1:]] == [("a", 2), ("c", 5)]


@pytest.mark.parametrize(
    ("more", "reason"),
    [
        ("\tc:\n", "line 4 is indented with a tab"),
        ("  é: \x1b[0m\n", "a control character at line 4"),
        ("  c:\xa0d\n  e: f\n", "no-break space"),
        ("x: " + "[" * 200 + "]" * 200, "nested more than 200 deep"),
        ("x0: &x0 [a, a]\n" + "".join(f"x{n + 1}: &x{n + 1} [*x{n}, *x{n}]\n" for n in range(40)), "aliases expand"),
        (f"x: &x {'a' * 100_000}\ny: [{'*x,' * 1000}]", "aliases expand"),
        ("x: " + "[" * 199 + "]" * 199, None),
        (f"x: &x {'a' * 100_000}\ny: [{'*x,' * 40}]", None),
    ],
    ids=range(8),
)
def test_yaml_that_fails_names_the_cause(more, reason):
    facts = facts_of("compose.yaml", SERVICES + more)
    assert reason in facts.reason if reason else facts.status == "indexed"


@pytest.mark.parametrize(
    ("path", "text", "reason"),
    [
        ("tsconfig.json", '{\n"a": 1,\n"b" 2}', "unexpected '2' at line 3"),
        ("tsconfig.json", '{\n"a": [1,\n', "the array that starts at line 2 is never closed"),
        ("tsconfig.json", "{\n}\n}", "more follows the value that ends at line 2"),
        ("tsconfig.json", "[" * 201 + "]" * 201, "nested more than 200 deep at line 1"),
        ("tsconfig.json", '{"é😀":\n“a”}', "at line 2; it holds curly quotes"),
        ("pyproject.toml", '[project]\nname =\xa0"a"', "no-break space"),
        ("a.go", "package a\n\nfunc\xa0f() {}\n", "syntax error at line 3; it holds a no-break space"),
        ("a.graphql", "type\xa0A { b: Int }", "no-break space"),
    ],
    ids=range(8),
)
def test_a_syntax_error_names_its_line_and_any_look_alike_character(path, text, reason):
    assert reason in facts_of(path, text).reason


def test_a_file_may_give_only_so_many_facts(monkeypatch):
    monkeypatch.setattr(outline, "MAX_FACTS", 6)
    assert facts_of("Makefile", "a b c: d e\n").status == "indexed"
    assert facts_of("Makefile", "a b c d e f:\n").status == "indexed"
    assert facts_of("Makefile", "a b c: d e\nf: g\n").reason == "it gives over 6 references"
    assert facts_of("Makefile", "a b c d e f g:\n").reason == "it gives over 6 definitions"


@pytest.mark.parametrize(("repeats", "ports"), [(20, ["80/tcp"]), (21, [])])
def test_a_dockerfile_expands_only_so_much(repeats, ports):
    facts = facts_of("Dockerfile", f"FROM a\nENV A='80{' ' * 998}'\nEXPOSE {'$A' * repeats}\n")
    assert [found.name for found in facts.definitions if found.kind == "port"] == ports
