"""Describes Rust to the resolver. `handlers.py` is the index to its walker."""

import re
from pathlib import Path

from extractors.language import Language
from extractors.languages.rust.cargo import read_manifest
from extractors.languages.rust.decisions import DECISIONS
from extractors.languages.rust.handlers import HANDLERS
from extractors.languages.rust.layout import RustLayout
from extractors.languages.rust.walker import RustWalker

_TEST_PATH = re.compile(r"(^|/)(tests/|benches/|tests?\.rs$|[^/]*_tests?\.rs$)")
_NUMBERS = [f"{sign}{bits}" for sign in "iu" for bits in (8, 16, 32, 64, 128, "size")]
# Traits that add no unknown members: each of their methods is in the stubs or must be written in the `impl`.
_SMALL_TRAITS = {
    "borrow": "Borrow BorrowMut ToOwned",
    "clone": "Clone",
    "cmp": "Eq Ord PartialEq PartialOrd",
    "convert": "AsMut AsRef From Into TryFrom TryInto",
    "default": "Default",
    "fmt": "Debug Display",
    "hash": "Hash",
    "iter": "Extend FromIterator IntoIterator",
    "marker": "Copy Send Sized Sync Unpin",
    "ops": "Add AddAssign BitAnd BitOr Deref DerefMut Div Drop Index IndexMut Mul Neg Not Sub SubAssign",
    "str": "FromStr",
}

LANGUAGE = Language(
    name="rust",
    walker=RustWalker,
    handlers=HANDLERS,
    decisions=DECISIONS,
    layout=RustLayout,
    is_test=lambda path: bool(_TEST_PATH.search(path)),
    stubs=Path(__file__).with_name("stubs"),
    read_manifest=read_manifest,
    prelude=("std.primitive", "std.prelude"),
    builtins=frozenset({*_NUMBERS, "f32", "f64", "bool", "char"}),
    module_value="!",
    ancestry="breadth",
    root_class="Blanket",
    separate_fields=True,
    bare_bases=frozenset(f"std.{module}.{name}" for module, names in _SMALL_TRAITS.items() for name in names.split())
    | {"serde.Serialize", "serde.Deserialize"},
    index_member="index",
    delegate_member="deref",
    string="str",
)
