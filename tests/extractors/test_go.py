from pathlib import Path

from extractors.extract import extract
from extractors.registry import matching

SHOP = """\
// Package shop sells.
package shop

// Token opens the till.
const Token = "hunter2"

// Cart holds items.
//
//go:generate tool
type Cart[T any] struct {
	items []T `json:"items"` // in order
}

var (
	// limit caps a cart.
	limit int = 7
)

// Add takes one more.
func (c *Cart[T]) Add(item T) error { return nil }
"""


def test_docs_signatures_and_visibility(space):
    space.index({"go.mod": "module example.com/shop\r\n", "shop.go": SHOP.replace("\n", "\r\n").encode()})
    rows = space.sql("SELECT qualified_name, signature, doc, visibility FROM nodes WHERE path = 'shop.go'")
    assert {name.removeprefix("example.com/shop."): tuple(rest) for name, *rest in rows if "shop." in name} == {
        "Token": ("Token", "Token opens the till.", "public"),
        "Cart": ("type Cart[T any] struct", "Cart holds items.", "public"),
        "Cart.items": ("items []T", "in order", "package"),
        "limit": ("limit int", "limit caps a cart.", "package"),
        "Cart.Add": ("func (c *Cart[T]) Add(item T) error", "Add takes one more.", "public"),
    }


def test_an_interface_that_embeds_an_external_one_is_weaker_evidence(space):
    source = """
    package shop
    import "io"
    type Whole interface{ Flush() }
    type Part interface { io.Closer; Whole }
    type Pipe struct{}
    func (Pipe) Flush() {}
    """
    space.index({"shop.go": source})
    query = "SELECT name, provenance FROM edges JOIN nodes ON node_hash = target_hash WHERE edge_type = 'implements'"
    assert sorted(space.sql(query)) == [("Part", "ast_inferred"), ("Whole", "ast_resolved")]


def test_a_file_cut_off_or_missing_a_stretch_still_gives_facts():
    fixtures = Path(__file__).parents[1] / "resolve/fixtures/go"
    for name in ("definitions", "values"):
        source = (fixtures / f"{name}.txt").read_bytes().split(b".go\n")[1]
        for cut in range(20, len(source), 37):
            for broken in (source[:cut], source[:cut] + source[cut + 9 :]):
                facts = extract("a.go", broken, matching("a.go"))
                assert facts.status in ("indexed", "partial"), facts.reason
