"""An edit outside all definitions reaches only what it concerns, whichever side of it the lake holds."""

import difflib

import pytest

from pipeline.lake.connection import Connection
from pipeline.lake.lake import Lake
from pipeline.query.changes.from_patch import changes_in
from tests.workspace import Workspace, files_in

FILES = files_in('''
--- shop/pricing.py
"""Prices."""
from typing import TYPE_CHECKING
from decimal import Decimal
from shop.rates import (
    eu,
    us,
)
from shop import signals

if TYPE_CHECKING:
    from shop.rates import Rate

TAX = 0.2
HOOKS = []
HOOKS.append(len)
print("loaded")


# The sum.
def total(xs):
    return Decimal(sum(xs))


def tax(x: "Rate"):
    return x * TAX * eu()


if __name__ == "__main__":
    total([1])
--- shop/rates.py
class Rate: ...
def eu(): ...
def us(): ...
def uk(): ...
--- shop/signals.py
print("connected")
--- shop/cart.py
from shop.pricing import us
def ship():
    return us()
def other(): ...
class Cart:
    def add(self):
        return 1
--- web/server.js
import "./polyfill";
import express from "express";
const { pad } = require("./text");
export const app = express();
app.use(express.json());
app.get("/a", (request, response) => {
  response.status(200);
  response.send("a");
});
/** Pads. */
export function label() { return pad(); }
export function plain() {}
--- go/main.go
package main

import (
	"fmt"
	"example.test/log/v2"
)

const (
	Off = iota
	Low
	Mid
	High
)

// Greets.
func greet() { fmt.Println() }
func trace() { log.Print() }
--- Cart.cs
using System;
namespace Shop {
  class Cart {
    /// Adds.
    void Add() {}
  }
}
''')


@pytest.fixture(scope="module")
def connection(tmp_path_factory):
    space = Workspace(tmp_path_factory.mktemp("top_level"))
    space.index(FILES)
    return Connection(Lake.open(space.lake))


@pytest.mark.parametrize("holds_new", [False, True])
@pytest.mark.parametrize(
    ("path", "indexed", "other", "changed"),
    [
        ("shop/pricing.py", "Prices.", "All prices.", ""),
        ("shop/pricing.py", "# The sum.\n", "", ""),
        ("shop/pricing.py", "import Decimal", "import Decimal, getcontext", ""),
        ("shop/pricing.py", "from decimal ", "from _pydecimal ", "total"),
        ("shop/pricing.py", "    eu,\n", "    uk as eu,\n", "tax"),
        ("shop/pricing.py", "    us,\n", "    uk as us,\n", "ship, shop/cart.py"),
        ("shop/pricing.py", "from shop.rates import Rate", "from shop.old import Rate", "tax"),
        ("shop/pricing.py", "from shop import signals\n", "", "shop/pricing.py"),
        ("shop/pricing.py", "0.2", "0.25", "TAX"),
        ("shop/pricing.py", "append(len)", "append(max)", "HOOKS"),
        ("shop/pricing.py", '"loaded"', '"ready"', "shop/pricing.py"),
        ("shop/pricing.py", "total([1])", "total([2])", ""),
        ("shop/pricing.py", "# The sum.\n", "def unused():\n    return 1\n\n\n# The sum.\n", ""),
        ("shop/cart.py", "        return 1\n", "        return self.count()\n    def count(self): ...\n", "Cart.add"),
        ("shop/cart.py", "        return 1\n", "        return 1\n    def __len__(self): ...\n", "Cart"),
        ("web/server.js", 'import "./polyfill";\n', "", "web/server.js"),
        ("web/server.js", '"./text"', '"./strings"', "label"),
        ("web/server.js", "express.json()", "express.text()", "app"),
        ("web/server.js", "  response.status(200);\n", "", "GET /a"),
        ("web/server.js", '  response.send("a");\n', '  response.type("text");\n  response.send("a");\n', "GET /a"),
        ("web/server.js", "Pads.", "Pads a label.", ""),
        ("go/main.go", "log/v2", "log/v3", "trace"),
        ("go/main.go", "\tLow\n\tMid\n\tHigh\n", "\tMid\n\tHigh\n\tLow\n", "Low"),
        ("go/main.go", "// Greets.", "// Says hello.", ""),
        ("go/main.go", "package main\n", "//go:build linux\npackage main\n", "go/main.go"),
        ("Cart.cs", "using System;\n", "using System;\nusing System.Linq;\n", ""),
        ("Cart.cs", "Adds.", "Adds one.", ""),
    ],
)
def test_what_an_edit_touches(connection, holds_new, path, indexed, other, changed):
    sides = [text.splitlines(keepends=True) for text in (FILES[path], FILES[path].replace(indexed, other))]
    assert sides[0] != sides[1]
    changes = changes_in(connection, "".join(difflib.unified_diff(*(sides[::-1] if holds_new else sides), path, path)))
    symbols = dict(connection.query("SELECT node_id, symbol FROM nodes").rows)
    assert ", ".join(sorted(symbols[seed.node_id] for seed in {*changes.seeds, *changes.users})) == changed
    assert not changes.notes
