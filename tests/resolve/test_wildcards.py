"""Wildcard imports find the right definition, with work that grows no faster than the number of modules."""

import sys
from pathlib import PurePosixPath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from extractors import registry
from extractors.extract import extract
from extractors.packed import Packed
from pipeline.resolve.evaluator import Evaluator
from pipeline.resolve.program import Program
from pipeline.resolve.reachability import Reachability
from pipeline.resolve.resolution import resolve_program
from pipeline.resolve.rows import Rows

# For each module of `count`: those that it imports whole. `None` is the package, which imports them all.
SHAPES = {
    "hub": lambda at, count: [None],
    "chain": lambda at, count: [at - 1] if at else [],
    "diamonds": lambda at, count: [at - at % 2 - 2, at - at % 2 - 1] if at > 1 else [],
    "ring": lambda at, count: [(at + 1) % count],
}


def callee(shape, at, count):
    """A far module whose names this one sees."""
    return at * 7 % count if shape in ("hub", "ring") else at // 2 if at > 3 else at


def python(shape, count):
    files = {"p/__init__.py": "".join(f"from .m{at} import *\n" for at in range(count)) + "from .base import *\n"}
    for at in range(count):
        stars = "".join(f"from p{'' if one is None else f'.m{one}'} import *\n" for one in SHAPES[shape](at, count))
        body = f"def f{at}(): f{callee(shape, at, count)}(); shared(); print(len(missing{at}))\ndef main(): ...\n"
        files[f"p/m{at}.py"] = f"{stars}from p import shared\n{body}"
    return files | {"p/base.py": "def shared(): ...\n"}


def typescript(shape, count):
    files = {"index.ts": "".join(f"export * from './m{at}'\n" for at in range(count)), "package.json": '{"name": "p"}'}
    for at in range(count):
        stars = "".join(
            f"export * from './{'index' if one is None else f'm{one}'}'\n" for one in SHAPES[shape](at, count)
        )
        name = f"f{callee(shape, at, count)}"
        body = f"export function f{at}() {{ far(); missing() }}\nexport function main() {{}}\n"
        files[f"m{at}.ts"] = f"{stars}import {{ {name} as far, missing }} from './m{at}'\n{body}"
    return files


def rust(shape, count):
    root = "".join(f"pub mod m{at};\npub use m{at}::*;\n" for at in range(count)) + "mod base;\npub use base::*;\n"
    files = {"Cargo.toml": '[package]\nname = "p"', "src/lib.rs": root, "src/base.rs": "pub fn shared() {}"}
    for at in range(count):
        stars = "".join(f"pub use crate{'' if one is None else f'::m{one}'}::*;\n" for one in SHAPES[shape](at, count))
        own = f"use crate::shared;\nuse other::prelude::*;\npub enum E{at} {{ V{at} }}\npub use E{at}::*;\n"
        body = f"pub fn f{at}() {{ f{callee(shape, at, count)}(); shared(); drop(V{at}); }}\npub fn main() {{}}\n"
        files[f"src/m{at}.rs"] = f"{stars}{own}{body}mod tests {{ use super::*; fn t() {{ main(); }} }}\n"
    return files


def resolved(language, files):
    """The answers, and how many lines of Python it took to find them."""
    facts = {
        path: extract(PurePosixPath(path).name, text.encode(), registry.matching(path)) for path, text in files.items()
    }
    sources = {path: Packed.of(found) for path, found in facts.items() if found.expressions}
    manifests = {path: found.manifest for path, found in facts.items() if path not in sources}
    lines = 0

    def count(frame, event, argument):
        nonlocal lines
        lines += 1
        return count

    former = sys.gettrace()
    sys.settrace(count)
    try:
        evaluator = Evaluator(Program(registry.language(language), sources, manifests, {}))
        answers = resolve_program(evaluator, Rows(evaluator), 1, None)
    finally:
        sys.settrace(former)
    symbols = [symbol for unit in evaluator.program.units.values() for symbol in unit.symbols]
    targets = {
        PurePosixPath(path).stem: {symbols[row].definition.name for row in found.targets if row >= 0}
        for path, found in answers.files.items()
    }
    return targets, lines


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("write", [python, typescript, rust])
def test_four_times_the_modules_take_about_four_times_the_work(write, shape):
    work = {}
    for count in (40, 160):
        targets, work[count] = resolved(write.__name__, write(shape, count))
        for at in range(count):
            assert f"f{callee(shape, at, count)}" in targets[f"m{at}"]
            assert write is typescript or "shared" in targets[f"m{at}"]
    assert work[160] < 4.4 * work[40]


@given(st.data())
def test_a_search_finds_what_a_walk_finds_and_in_an_acyclic_graph_in_the_same_order(data):
    count, is_acyclic = data.draw(st.integers(1, 24)), data.draw(st.booleans())
    nodes = st.integers(0, count - 1)
    graph = [
        [one for one in data.draw(st.lists(nodes, max_size=30)) if one < at or not is_acyclic] for at in range(count)
    ]
    marked, start = data.draw(st.sets(nodes)), data.draw(nodes)

    def walk(node, seen):
        if node not in seen:
            seen.append(node)
            for other in graph[node]:
                walk(other, seen)
        return seen

    reachability = Reachability(graph)
    found = list(dict.fromkeys(reachability.search(start, [reachability.marks(marked)])))
    expected = [node for node in walk(start, []) if node in marked]
    assert found == expected if is_acyclic else set(found) == set(expected)


def test_the_latest_star_import_wins_and_all_limits_what_passes(space):
    files = {
        "early.py": "def cut(): ...\ndef sew(): ...\n",
        "inner.py": "def cut(): ...\ndef sew(): ...\ndef _pin(): ...\ndef _hem(): ...\n",
        "late.py": "from inner import *\nfrom inner import _pin\n__all__ = ['cut', '_pin']\n",
        "both.py": "from early import *\nfrom late import *\n_pin()\n",
        "use.py": "from both import *\ncut()\nsew()\n_pin()\n_hem()\n",
    }
    space.index(files, "--skip-blame")
    assert space.edges("calls") == {
        ("both.py::", "inner.py::_pin"),
        ("use.py::", "inner.py::cut"),
        ("use.py::", "early.py::sew"),
    }


def test_a_package_exports_every_name_when_its_modules_all_take_each_others(space):
    space.index(python("hub", 150), "--skip-blame")
    names = {name for (name,) in space.sql("SELECT name FROM exports WHERE module = 'p/__init__.py'")}
    assert names >= {f"f{at}" for at in range(150)}
    assert space.sql("SELECT opens FROM exports WHERE module = 'p/m99.py' AND name = '*'") == [("p/__init__.py",)]


def test_a_glob_does_not_supply_its_own_path(space):
    space.index({"src/lib.rs": "use far::prelude::*;\nfn run() { near(); }\n"}, "--skip-blame")
    assert space.edges("imports") == {("src/lib.rs::", "far.prelude")}
    assert space.edges("calls") == {("src/lib.rs::run", "far.prelude.near")}
