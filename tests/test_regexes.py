"""Our regular expressions mean the same in every Python that we support."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
POSSESSIVE_GROUP = re.compile(r"\(\?:(?:\\.|\[(?:\\.|[^\]\\])*\]|[^()\[\\])*\)[*+]\+")


def test_a_possessive_group_is_atomic_too():
    """Python 3.11.2, which Debian 12 ships, keeps what the failed last turn of a plain group had consumed."""
    assert POSSESSIVE_GROUP.search(r"""(?:'[^']*'|\\.)*+""")
    files = [file for folder in ("pipeline", "extractors") for file in (ROOT / folder).rglob("*.py")]
    assert not [(file.name, found) for file in files for found in POSSESSIVE_GROUP.findall(file.read_text())]
