"""Same input, same graph; and the fixed hashes, recomputed in plain SQL."""

import tempfile
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.resolve import parallel
from tests.workspace import DIGEST, Workspace

MODULES = st.sampled_from(["a", "b", "c"])
CLASSES = st.sampled_from(["A", "B", "C"])
NAMES = st.sampled_from(["f", "g"])
STATEMENTS = st.one_of(
    st.builds("from {} import *".format, MODULES),
    st.builds("from {} import {}".format, MODULES, CLASSES | NAMES),
    st.builds("def {}():\n    return {}().{}()".format, NAMES, CLASSES | NAMES, NAMES),
    st.builds(
        "class {}({}):\n    def {}(self):\n        self.x = self.x.{}() or {}()\n        return self.x".format,
        *(CLASSES, CLASSES | st.just(""), NAMES, NAMES, CLASSES),
    ),
)
PROGRAMS = st.dictionaries(
    MODULES.map("{}.py".format), st.lists(STATEMENTS, min_size=2, max_size=5).map("\n".join), min_size=2
)
BROKEN = """
SELECT (SELECT count(*) FROM edges
        WHERE edge_hash <> sha256(concat_ws(chr(0), 'edge', source_hash, target_hash, edge_type, provenance))
           OR source_hash NOT IN (SELECT node_hash FROM nodes) OR target_hash NOT IN (SELECT node_hash FROM nodes))
     + (SELECT count(*) FROM nodes
        WHERE node_hash <> sha256(concat_ws(chr(0), 'node', 'example.test/shop', package, symbol, kind)))
     + (SELECT count(*) FROM quarantine) AS broken
"""
SNAPSHOT = """
WITH groups AS (
    SELECT package, edge_type, sha256('group' || chr(0) || string_agg(edge_hash, chr(0) ORDER BY edge_hash)) AS hash
    FROM edges JOIN nodes ON node_hash = source_hash GROUP BY ALL
), packages AS (
    SELECT package,
        sha256('package' || chr(0) || string_agg(edge_type || chr(0) || hash, chr(0) ORDER BY edge_type)) AS hash
    FROM groups GROUP BY ALL
)
SELECT sha256('snapshot' || chr(0)
    || sha256('root' || chr(0) || coalesce(string_agg(package || chr(0) || hash, chr(0) ORDER BY package), '')))
FROM packages
"""
URL = ("--url", "example.test/shop")


@settings(max_examples=8)
@given(PROGRAMS)
def test_several_workers_give_the_graph_and_hashes_of_one(files):
    with tempfile.TemporaryDirectory() as folder:
        space, usual = Workspace(Path(folder)), parallel.MIN_SHARE
        try:
            parallel.MIN_SHARE = 1
            space.index(files, *URL, "--workers", 3)
        finally:
            parallel.MIN_SHARE = usual
        kept = space.sql(DIGEST)
        space.lake = space.folder / "cold"
        space.index({}, *URL, "--workers", 1)
        assert space.sql(DIGEST) == kept
        assert space.sql(BROKEN) == [(0,)]
        assert space.sql(SNAPSHOT) == [(space.rows("status")[0]["snapshot_hash"],)]
