"""Real pyright and typescript-language-server."""

import codecs

from tests.servers import program
from tests.workspace import DIGEST, Workspace

CALLS = """
SELECT s.symbol AS source, t.symbol AS target, provenance, confidence FROM edges
JOIN nodes s ON s.node_hash = source_hash JOIN nodes t ON t.node_hash = target_hash
WHERE edge_type = 'calls' AND t.path IS NOT NULL
"""
# Our resolver does not read the standard library's `queue`, and evaluates no conditional type.
SHOP = """\
# {wide}
from queue import Queue

class Cart:
    "{wide}"; x = 1
    def total(self): ...
class Other:
    def total(self): ...
def tax(): ...
def pay(carts: Queue[Cart]):
    return "{wide}", carts.get().total(), "{wide}", tax()
"""
TYPESCRIPT = """\
export class Base { constructor(public n = 0) {} }
export class Cart extends Base {
  /* 😀😀😀😀 */ total() { return 1 }
  empty = () => {}
}
export class Other { total() { return 2 } }
export function tax(a: string): void
export function tax(a: number): void
export function tax(a: unknown) {}
export type Chosen<T> = T extends `${infer _}!` ? Cart : Other
"""
PAY = """\
import { Cart, tax as levy, type Chosen } from './shop'
export function pay(cart: Chosen<'a!'>, tax: () => void) {
  return ['😀😀😀😀', cart.total(), new Cart(), levy(1), cart.empty(), tax()]
}
"""


def enriched(source, *targets):
    return {(source, target, "lsp_resolved", 0.9) for target in targets}


def test_pyright_adds_and_confirms_whatever_the_encoding(space):
    program("pyright-langserver")
    text, latin = SHOP.format(wide="😀" * 9), SHOP.format(wide="é" * 9)
    files = {
        "plain.py": text.encode(),
        "marked.py": codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
        "wide.py": text.encode("utf-16"),
        "odd name #%20é/latin.py": latin.encode("latin-1"),
        "main.py": "from wide import tax\n\ntax()\n",
        "hints.py": "import plain, wide\ndef f(a: plain.Cart | 'plain.Other', b: (\n    'wide.Cart')): ...\n",
    }
    space.index(files)
    assert {row[1:3] for row in space.sql(CALLS)} == {("tax", "ast_resolved")}
    space.index(None, "--enrich")
    expected = [*enriched("pay", "Cart.total", "tax")] * 4 + [*enriched("main.py", "tax")]
    assert sorted(space.sql(CALLS)) == sorted(expected)
    assert space.sql("SELECT name FROM unresolved WHERE name = 'total'") == []
    hints = "FROM sites s JOIN edges USING (edge_hash) SELECT s.line, col, provenance WHERE s.path = 'hints.py'"
    assert sorted(space.sql(f"{hints} AND edge_type = 'type_hint_of'")) == [
        (line, col, "lsp_resolved") for line, col in ((2, 16), (2, 30), (3, 11))
    ]


def test_typescript_gives_one_graph_from_a_folder_or_a_commit_at_any_concurrency(space):
    program("typescript-language-server")
    space.commit({"shop.ts": TYPESCRIPT, "pay.ts": PAY.encode("utf-16"), "tsconfig.json": "{}"})
    space.index(None, "--enrich", "--enrich-concurrency", "1", "--skip-blame")
    assert set(space.sql(CALLS)) == enriched("pay", "Cart.total", "Cart.empty", "Cart", "tax")
    assert space.git("status", "--porcelain") == ""

    other = Workspace(space.folder)
    other.lake = space.folder / "other"
    other.index(
        {"shop.ts": "not the commit"}, "--branch", "main", "--enrich", "--enrich-concurrency", "32", "--skip-blame"
    )
    assert other.sql(DIGEST) == space.sql(DIGEST)
