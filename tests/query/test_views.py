"""The views that report an absence say when the graph may be missing something."""

import pytest

from tests.workspace import Workspace

FILES = {
    "app.py": """
        import tool
        class Base(tool.Group): ...
        class Group(Base):
            def parse_args(self): ...
        class Plugin(Base): ...
        class Visitor:
            def visit(self, name):
                getattr(self, name)()
        class Printer(Visitor):
            def visit_text(self): ...
        class Shape:
            def area(self): ...
            def save(self): ...
            def __len__(self):
                return 0
        class Square(Shape):
            def area(self): ...
        def save(): ...
        def hidden():
            behind_hidden()
        def behind_hidden(): ...
        def recursive():
            recursive()
        def run(thing):
            def local(): ...
            thing.hidden()
            save(), Group(), Printer().visit(""), Square().area()
        """,
    "test_app.py": "from app import run\n\ndef test_run():\n    run(None)\n",
    "Tool.java": "class Tool { static void main() { go(1); } static void go(int a) {} static void go() {} }",
    "order.go": "package shop\ntype byDay []int\nvar _ = byDay{}\nfunc (b byDay) Less() {}\nfunc (b byDay) more() {}\n",
    "money.rb": "class Money\n  def <=>(other); end\n  def method_missing(name); end\nend\nMoney.new\n",
}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    space = Workspace(tmp_path_factory.mktemp("views"))
    space.index(FILES, "--skip-blame")
    return space


def test_unreferenced_symbols(shop):
    assert dict(shop.sql("SELECT symbol, doubt FROM unreferenced_symbols")) == {
        "recursive": None,
        "Tool.go()": None,
        "byDay.more": None,
        "byDay.Less": "library_base",
        "Group.parse_args": "library_base",
        "Printer.visit_text": "reflection",
        "Plugin": "subtype",
        "Shape.area": "overridden",
        "Shape.save": "namesake",
        "hidden": "unresolved_name",
    }


def test_untested_symbols(shop):
    assert dict(shop.sql("SELECT symbol, may_be_reached FROM untested_symbols WHERE path = 'app.py'")) == {
        "hidden": True,
        "behind_hidden": True,
        "Group.parse_args": True,
        "Shape.__len__": True,
        "Printer.visit_text": True,
        "Shape.area": False,
        "Shape.save": False,
        "recursive": False,
    }
