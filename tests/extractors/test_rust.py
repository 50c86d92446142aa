"""The docs, signatures and visibility of Rust nodes. Edges are in tests/resolve/fixtures/rust."""

SOURCE = b"""//! Tides.
/// Height in metres.
///
/// Signed.
#[inline]
pub fn height(hour: u8) -> f32 { 0.0 }
// Not a doc.
pub(crate) const KEY: &str = "secret";
#[cfg(not(test))]
fn live() {}
#[cfg(all(unix, test))]
mod checks { fn low() {} }
#[tokio::test]
async fn high() {}
"""


def test_docs_signatures_visibility_and_tests(space):
    files = {"Cargo.toml": b'[package]\nname = "tide-table"', "src/lib.rs": b"mod sea;", "src/sea.rs": SOURCE}
    space.index(files, "--skip-blame")
    rows = space.sql(
        "SELECT qualified_name, signature, doc, visibility, is_test FROM nodes"
        " WHERE path = 'src/sea.rs' ORDER BY start_line, qualified_name"
    )
    assert [tuple(row) for row in rows] == [
        ("tide_table.sea", None, "Tides.", "public", False),
        ("tide_table.sea.height", "pub fn height(hour: u8) -> f32", "Height in metres.\n\nSigned.", "public", False),
        ("tide_table.sea.KEY", "pub(crate) const KEY: &str", None, "internal", False),
        ("tide_table.sea.live", "fn live()", None, "private", False),
        ("tide_table.sea.checks", "mod checks", None, "private", True),
        ("tide_table.sea.checks.low", "fn low()", None, "private", True),
        ("tide_table.sea.high", "async fn high()", None, "private", True),
    ]
