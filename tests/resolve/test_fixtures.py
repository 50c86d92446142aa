"""Each fixture is a tiny repository, with what is expected noted in a comment beside the code.

    --- pkg/a.py                  starts a file
    => calls pkg/b.py::Cart.add   this line has such an edge; several are separated by `;`
    => calls json.dumps           a target without a path is external
    => defines method Cart.add    a node of that kind and symbol is defined from this line
    => unresolved ambiguous       this line has an unresolved reference with that reason
    => entry_point hook           what is defined from this line is in `entry_points` with that reason
    => no calls                   this line has no such edge to anything in the repository

A line that expects an edge type must list every edge of that type into the repository, and one that expects a route
must list all its routes. `path::` is a file, and `::symbol` is short for the line's own file. For `decorates`, name the
decorator, and for `handles_route` the handler.
"""

import re
from collections import defaultdict
from pathlib import Path

import pytest

from pipeline.lake.connection import Connection
from pipeline.lake.lake import Lake
from tests.workspace import files_in

FIXTURES = sorted(Path(__file__).with_name("fixtures").glob("*/*.txt"))
SHARED = ("reads_env", "gated_by_flag", "entry_point")  # their targets have no path, yet are ours
FOUND = """
WITH places AS (SELECT edge_hash, path, line FROM sites UNION SELECT edge_hash, path, line FROM edges),
named AS (
    SELECT node_hash, if(path IS NULL, symbol, path || '::' || if(kind = 'file', '', symbol)) AS name FROM nodes
)
SELECT p.path, p.line, edge_type AS what, min(name) AS name
FROM places p JOIN edges USING (edge_hash)
JOIN named ON node_hash = if(edge_type IN ('decorates', 'handles_route'), source_hash, target_hash)
GROUP BY p.path, p.line, edge_type, node_hash
UNION ALL SELECT d.path, d.start_line, 'defines', kind || ' ' || symbol FROM definitions d JOIN nodes USING (node_hash)
UNION ALL SELECT path, start_line, 'entry_point', reason FROM definitions JOIN entry_points USING (node_hash)
UNION ALL SELECT path, line, 'unresolved', reason FROM unresolved
"""


def expectations(files):
    for path, text in files.items():
        for number, line in enumerate(text.split("\n"), 1):
            if note := re.search(r"(?:#|//|--) => (.*?)(?: -->)?$", line):
                wanted = defaultdict(set)
                for item in note[1].split(";"):
                    what, name = item.strip().split(" ", 1)
                    if what == "no":
                        wanted[name] |= set()
                    else:
                        wanted[what].add(path + name if name.startswith("::") else name)
                yield from ((path, number, what, names) for what, names in wanted.items())


def must_be_listed(what, name, expected):
    if what == "defines":
        return name.startswith("route ") and any(one.startswith("route ") for one in expected)
    return what != "unresolved" and ("::" in name or what in SHARED)


@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda file: f"{file.parent.name}/{file.stem}")
def test_fixture(space, fixture):
    files = files_in(fixture.read_text(encoding="utf-8"))
    space.index({path: text.encode() for path, text in files.items()}, "--skip-blame")
    ask = Connection(Lake.open(space.lake)).query
    assert ask("SELECT path, reason FROM files WHERE status = 'failed'").rows == []
    assert ask("FROM quarantine").rows == []  # first, since a framework's exception explains the missing edges
    found = defaultdict(set)
    for path, line, what, name in ask(FOUND).rows:
        found[path, line, what].add(name)

    expected, faults = list(expectations(files)), []
    for path, line, what, names in expected:
        got = found[path, line, what]
        if names - got or any(must_be_listed(what, name, names) for name in got - names):
            faults.append(f"{path}:{line} {what}: expected {sorted(names)}, found {sorted(got)}")
    assert expected
    assert not faults, "\n".join(faults)
