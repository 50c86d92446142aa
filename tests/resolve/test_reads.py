"""Each kind of read is recorded: a change to what a file has read resolves it again, and spares a bystander."""

import pytest

from tests.resolve.programs import resolve
from tests.stages.mutations import applied

BASE = "class Base:\n    def save(self): ...\nclass Order(Base): ...\nclass Other:\n    def save(self): ...\n"
CASES = {
    "a missing module is added": (
        "python",
        {"user.py": "import shop\nshop.buy()"},
        {"shop.py": "def buy(): ..."},
    ),
    "a module is removed": (
        "python",
        {"user.py": "import shop\nshop.buy()", "shop.py": "def buy(): ..."},
        {"shop.py": None},
    ),
    "a wildcard brings fewer names": (
        "python",
        {"user.py": "from shop import *\nbuy()", "shop.py": "def buy(): ..."},
        {"shop.py": "__all__ = ['sell']\ndef buy(): ..."},
    ),
    "a name becomes a method's": (
        "python",
        {"user.py": "def use(one): return one.total"},
        {"cart.py": "class Cart:\n    def total(self): ..."},
    ),
    "a method becomes a property": (
        "python",
        {"user.py": "import lib\nlib.user.total", "cart.py": "class Cart:\n    def total(self): ..."},
        {"cart.py": "class Cart:\n    @property\n    def total(self): ..."},
    ),
    "a new subclass overrides an inherited method": (
        "python",
        {"user.py": "from base import Order\nOrder().save()", "base.py": BASE},
        {"rush.py": "from base import Order\nclass Rush(Order):\n    def save(self): ..."},
    ),
    "a tsconfig maps a path": (
        "typescript",
        {"user.ts": "import { buy } from '@/shop'\nbuy()", "src/shop.ts": "export function buy() {}"},
        {"tsconfig.json": '{"compilerOptions": {"paths": {"@/*": ["./src/*"]}}}'},
    ),
    "a module is renamed in go.mod": (
        "go",
        {
            "go.mod": "module a.test/old",
            "user.go": 'package main\nimport "a.test/new/shop"\nfunc main() { shop.Buy() }',
            "shop/shop.go": "package shop\nfunc Buy() {}",
        },
        {"go.mod": "module a.test/new"},
    ),
    "a method is declared in another file": (
        "go",
        {"user.go": "package a\nfunc use(c Cart) { c.Add() }", "cart.go": "package a\ntype Cart struct{}"},
        {"add.go": "package a\nfunc (c Cart) Add() {}"},
    ),
    "a better overload is added": (
        "java",
        {
            "user.java": 'package a; class User { void use(Cart c) { c.add("x"); } }',
            "Cart.java": "package a; class Cart { void add(Object o) {} }",
        },
        {"Cart.java": "package a; class Cart { void add(Object o) {} void add(String s) {} }"},
    ),
    "an extension method is added": (
        "csharp",
        {"user.cs": 'class User { void Use() { "x".Shout(); } }'},
        {"Loud.cs": "static class Loud { public static void Shout(this string s) {} }"},
    ),
    "a mixin gets a host": (
        "ruby",
        {"user.rb": "module Priced\n  def total\n    price\n  end\nend"},
        {"cart.rb": "class Cart\n  include Priced\n  def price\n  end\nend"},
    ),
    "a function is declared in another case": (
        "php",
        {"user.php": "<?php namespace Shop; buy();"},
        {"shop.php": "<?php namespace Shop; function Buy() {}"},
    ),
}
BYSTANDERS = {
    "php": ("far/idle.php", "<?php namespace Far; function idle() { idle(); }"),
    "python": ("far/idle.py", "def idle(): idle()"),
    "typescript": ("far/idle.ts", "function idle() { idle() }"),
    "go": ("far/idle.go", "package far\nfunc idle() { idle() }"),
    "java": ("far/Idle.java", "package far; class Idle { void idle() { idle(); } }"),
    "csharp": ("far/Idle.cs", "namespace Far; class Idle { void Rest() { Rest(); } }"),
    "ruby": ("far/idle.rb", "class Idle\n  def idle\n    idle\n  end\nend"),
}


@pytest.mark.parametrize("case", CASES)
def test_a_change_reaches_the_file_that_read_it(case):
    language, files, changes = CASES[case]
    bystander, text = BYSTANDERS[language]
    before = resolve(language, files := files | {bystander: text})
    after = resolve(language, applied(files, changes), before)
    assert after.columns == resolve(language, applied(files, changes)).columns
    assert not any(path.startswith("user.") for path in after.reused)
    assert bystander in after.reused or "go.mod" in changes  # that renames every package


def test_one_more_method_of_a_common_name_spares_its_users():
    files = {"base.py": BASE, "user.py": "from base import Other\ndef use(one): Other().save(); one.save"}
    after = resolve("python", files | {"new.py": "class New:\n    def save(self): ..."}, resolve("python", files))
    assert "user.py" in after.reused
