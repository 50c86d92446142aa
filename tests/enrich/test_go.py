import os
import shutil
from pathlib import Path

import psutil
import pytest

from pipeline.enrich import go_toolchain
from tests.processes import until
from tests.servers import program
from tests.workspace import Workspace

CART = """\
package cart

type Adder interface{ Add(n int) }

type Joiner interface{ Join(other *Cart) }

type Same Adder

type Cart struct{ size int }

func (c *Cart) Add(n int) { c.size += n }

func (c *Cart) Join(other *Cart) {}

func First[T any](items []T) T { return items[0] }

func Fill(carts []*Cart) { _ = "🚀"; First(carts).Add(1) }
"""
FILES = {
    "go.work": "go 1.19\nuse (\n./app\n./lib\n)\nreplace example.test/box => ../box\n",
    "lib/go.mod": "module example.test/lib\ngo 1.19\n",
    "lib/cart/cart.go": CART,
    "lib/cart/marked.go": b"\xef\xbb\xbfpackage cart; func Marked() { Fill(nil) }\r\n//line x.y:90\r\n"
    b"func Moved() { Marked() }\r\n",
    "lib/cart/tagged.go": "//go:build rare\n\npackage cart\nfunc Rare() { Fill(nil) }\n",
    "lib/cart/cart_test.go": "package cart\nfunc Inner() { Fill(nil) }\ntype fake struct{ Cart }\n",
    "lib/cart/outer_test.go": 'package cart_test\nimport "example.test/lib/cart"\nfunc outer() { cart.Inner() }\n',
    "lib/broken/broken.go": "package broken\nfunc A() int { B(); return missing }\nfunc B() {}\n",
    "lib/user/user.go": 'package user\nimport "example.test/lib/broken"\nfunc Use() { broken.B() }\n',
    "app/go.mod": "module example.test/app\ngo 1.19\nrequire example.test/box v0.0.0\n",
    "app/main.go": """\
        package main

        import (
            "example.test/box"
            "example.test/lib/cart"
        )

        func main() { box.Of(&cart.Cart{}).Get().Add(1) }
        """,
    "tool/go.mod": "module example.test/tool\ngo 1.19\n",
    "tool/tool.go": 'package tool\nimport "strings"\nfunc Run() { step() }\nfunc step() { strings.ToUpper("") }\n',
}
LIBRARY = {
    "go.mod": "module example.test/box\ngo 1.19\n",
    "box.go": """\
        package box

        type Box[T any] struct{ held T }

        func Of[T any](held T) Box[T] { return Box[T]{held} }
        func (b Box[T]) Get() T       { return b.held }
        """,
}
SMALL = {"go.mod": "module example.test/small\ngo 1.19\n", "a.go": "package small\nfunc A() { B() }\nfunc B() {}\n"}
EDGES = """
SELECT s.symbol AS source, edge_type, t.symbol AS target, provenance, confidence FROM edges
JOIN nodes s ON s.node_hash = source_hash JOIN nodes t ON t.node_hash = target_hash
"""


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def compiled(space, *flags):
    return {edge[:3] for edge in space.sql(EDGES, *flags) if edge[3:] == ("compiler_resolved", 1.0)}


def refusal(space, files, code=3):
    outcome = space.attempt("index", space.write(files), "--full")
    assert outcome.code == code, outcome.err
    assert not list(space.lake.rglob("edges/**/*.parquet"))
    return outcome.err.splitlines()[-1]


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    program("go")
    space = Workspace(tmp_path_factory.mktemp("go"))
    space.write(LIBRARY, "box")
    space.before = contents(space.write(FILES))
    space.said = space.index({}, "--full").err
    return space


def test_the_compiler_confirms_and_adds(made):
    assert compiled(made) >= {
        ("main", "calls", "Cart.Add"),  # through a library's generic type, which only the compiler has read
        ("main", "calls", "Cart"),
        ("Fill", "calls", "First"),
        ("Fill", "calls", "Cart.Add"),
        ("Cart.Add", "accesses_field", "Cart.size"),
        ("Cart", "implements", "Adder"),
        ("fake", "implements", "Joiner"),
        ("Marked", "calls", "Fill"),
        ("Moved", "calls", "Marked"),
        ("Inner", "calls", "Fill"),
        ("outer", "calls", "Inner"),
        ("Run", "calls", "step"),
        ("step", "calls", "strings.ToUpper"),
    }
    edges = made.sql(EDGES)
    assert len({edge[:3] for edge in edges}) == len(edges)
    assert not [edge for edge in edges if edge[1:3] == ("extends", "Same")]
    assert contents(made.repo) == made.before


def test_what_is_not_built_keeps_its_edges(made):
    plain = {edge[:3] for edge in made.sql(EDGES) if edge[3] == "ast_resolved"}
    assert plain >= {("Rare", "calls", "Fill"), ("A", "calls", "B"), ("Use", "calls", "B")}
    assert "Go checked 6 of 9 files" in made.said
    assert "does not compile: example.test/lib/broken: lib/broken/broken.go:2:" in made.said
    assert "does not compile: example.test/lib/user: " in made.said


def test_a_module_that_arrives_later_is_picked_up(made, space):
    space.index(FILES, "--full")
    assert ("main", "calls", "Cart.Add") not in compiled(space)
    space.write(LIBRARY, "box")
    for _ in range(2):
        space.index({}, "--full")
        assert sorted(space.sql(EDGES)) == sorted(made.sql(EDGES))


def test_tags_come_from_goflags_and_a_commit_needs_no_checkout(space, monkeypatch):
    program("go")
    files = SMALL | {"rare.go": "//go:build rare\n\npackage small\nfunc Rare() { A() }\n"}
    commit = space.commit(files)
    space.write({"a.go": "package gone"})
    space.index({}, "--full", "--commit", commit)
    assert compiled(space, "--at", commit) == {("A", "calls", "B")}
    monkeypatch.setenv("GOFLAGS", "-tags=rare")
    space.index({}, "--full", "--commit", commit)
    assert compiled(space, "--at", commit) == {("A", "calls", "B"), ("Rare", "calls", "A")}


def test_nothing_is_fetched_or_edited_whatever_the_environment_says(space, monkeypatch):
    program("go")
    proxy = space.write({"example.test/far/@v/list": "v1.0.0\n"}, "proxy")
    for name, value in {"GOFLAGS": "-mod=mod", "GOPROXY": proxy.as_uri(), "GOTOOLCHAIN": "go1.99.0"}.items():
        monkeypatch.setenv(name, value)
    files = {
        "go.mod": "module example.test/small\nrequire example.test/far v1.0.0\n",
        "go.sum": "".join(f"example.test/far v1.0.0{part} h1:{'A' * 43}=\n" for part in ("", "/go.mod")),
        "a.go": 'package small\nimport _ "example.test/far"\n',
    }
    before = contents(space.write(files))
    said = refusal(space, {})
    assert "no Go package that compiles" in said
    assert "disabled by GOPROXY=off" in said
    assert contents(space.repo) == before
    before = contents(space.write(SMALL | {"go.mod": "module example.test/small\n"}))  # Go would add a version line
    space.index({}, "--full")
    assert contents(space.repo) == before


def test_files_outside_any_module_are_refused(space):
    program("go")
    assert "go.mod" in refusal(space, {"a.go": SMALL["a.go"]})


def test_go_is_needed_only_for_go_files(space, monkeypatch):
    (space.folder / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(space.folder))
    assert "`go` is not on PATH" in refusal(space, SMALL)
    assert "there are no Go files" in space.index({"a.py": "x = 1\n"}, "--full", repo="other").err


def test_a_hang_is_cut_short_and_leaves_no_process(space, monkeypatch):
    ids = space.folder / "ids"
    script = f'#!/bin/sh\n[ "$1" = env ] && exec "{program("go")}" "$@"\nsleep 300 &\necho $$ $! >"{ids}"\nwait\n'
    Path(space.write({"go": script}, "bin"), "go").chmod(0o755)
    monkeypatch.setenv("PATH", f"{space.folder / 'bin'}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setattr(go_toolchain, "WORK_SECONDS", 1)
    assert "`go build` did not end within 1 s" in refusal(space, SMALL, code=4)
    started = set(map(int, ids.read_text().split()))
    until(lambda: all(p.pid not in started or p.info["status"] == "zombie" for p in psutil.process_iter(["status"])))
