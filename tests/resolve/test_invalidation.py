"""After an edit, only the files that it can affect are resolved again, and the graph equals that of a cold build."""

import logging

import pytest

from tests.child_functions import resolved_paths
from tests.workspace import DIGEST, Workspace

PYTHON = {
    "things.py": "class A:\n    def run(self): ...\nclass B:\n    def run(self): ...\n",
    "maker.py": "from things import A, B\ndef make():\n    return A()\n",
    "middle.py": "from maker import make as build\nclass Shop:\n    def __init__(self):\n        self.item = build()\n",
    "user.py": "import middle\ndef use():\n    middle.Shop().item.run()\n",
    "star.py": "from maker import *\ndef later():\n    fresh()\n",
}
TYPESCRIPT = {
    "things.ts": "export class A { run() {} }\nexport class B { run() {} }",
    "all.ts": "import { A, B } from './things'\nexport class All { first = new A() }",
    "any.ts": "import { All } from './all'\nexport function use(one: All[keyof All]) { one.run() }",
}


@pytest.mark.parametrize(
    ("files", "path", "old", "new", "invalidated"),
    [
        (PYTHON, "things.py", "class A", "# A comment\n\nclass A", {"things.py"}),
        (PYTHON, "things.py", "class A", "def first(): ...\nclass A", {"things.py"}),
        (PYTHON, "maker.py", "    return", "    print(B())\n    return", {"maker.py"}),
        (PYTHON, "maker.py", "A()", "B()", {"maker.py", "middle.py", "user.py"}),
        (PYTHON, "maker.py", "def make", "def fresh(): ...\ndef make", {"maker.py", "star.py"}),
        (PYTHON, "things.py", "def run", "def walk", {"things.py", "user.py"}),
        (PYTHON, "things.py", "class B:", "class B(A):", {"things.py", "maker.py"}),
        (PYTHON, "things.py", "def run", "def __init__", {"things.py", "maker.py", "user.py"}),
        (PYTHON, "maker.py", "A, B", "B as A", {"maker.py", "user.py"}),
        (TYPESCRIPT, "all.ts", "new A()", "new B()", {"all.ts", "any.ts"}),
    ],
)
def test_an_edit_invalidates_the_files_that_it_can_change(space, caplog, files, path, old, new, invalidated):
    space.index(files)
    with caplog.at_level(logging.DEBUG, "pipeline"):
        space.index({path: files[path].replace(old, new)})
    assert resolved_paths(caplog.records).keys() == invalidated
    cold = Workspace(space.folder)
    cold.lake = space.folder / "cold"
    cold.index()
    assert space.sql(DIGEST) == cold.sql(DIGEST)


@pytest.mark.parametrize(
    ("old", "new", "offered"),
    [
        ("def make", "def first(): ...\ndef make", ["build", "build()", "star.first"]),
        ("def make", "def late(): ...\ndef make", ["build", "build()", "late"]),
        ("-> A", "-> int", ["build"]),
        ("def make", "def other", []),
    ],
)
def test_exports_follow_an_edit_of_what_they_name(space, old, new, offered):
    files = {
        "shop/__init__.py": "from .maker import make as build, late\nfrom . import star, unrelated\n",
        "shop/maker.py": "class A: ...\ndef make() -> A: ...\nclass B: ...\n",
        "shop/star.py": "from .maker import *\n",
        "shop/unrelated.py": "from .maker import B\n",
    }
    space.index(files)
    space.index({"shop/maker.py": files["shop/maker.py"].replace(old, new)})
    names = space.sql(
        "SELECT if(module = 'shop/star.py', 'star.', '') || name FROM exports WHERE module <> 'shop/maker.py'"
    )
    assert sorted(name for (name,) in names if name in ("build", "build()", "late", "star.first")) == offered
    cold = Workspace(space.folder)
    cold.lake = space.folder / "cold"
    cold.index()
    assert space.sql(DIGEST) == cold.sql(DIGEST)
