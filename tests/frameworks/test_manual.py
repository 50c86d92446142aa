"""The framework in docs/adding-a-framework.md finds what its fixture expects."""

import re
from pathlib import Path

from pipeline.frameworks import apply_frameworks, registry
from tests.dataflow.programs import resolve
from tests.resolve.test_fixtures import expectations

PAGE = (Path(__file__).parents[2] / "docs/adding-a-framework.md").read_text()


def test_the_example_framework_passes_its_fixture(monkeypatch):
    module = {}
    exec(re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1], module)
    path, source = re.search(r"```text\n--- (\S+)\n(.*?)```", PAGE, re.DOTALL).groups()
    frameworks = registry.for_language("python") | {"teapot": module["FRAMEWORK"]}
    monkeypatch.setattr(registry, "for_language", lambda language: frameworks)
    evaluator, rows, columns = resolve({path: source})
    records = apply_frameworks(evaluator, rows, columns, {})

    def name(node):  # a definition's row, or the identity of a node that a framework made
        symbols = evaluator.program.units[path].symbols
        return f"{path}::{symbols[node].definition.symbol}" if isinstance(node, int) else node[1]

    edges = (edge for found in records.edges.values() for edge in found)
    ends = ((edge, "source" if edge["edge_type"] == "handles_route" else "target") for edge in edges)
    found = {(edge["line"], edge["edge_type"], name(edge[end])) for edge, end in ends}
    found |= {(row["line"], "unresolved", row["reason"]) for row in records.unresolved}
    found |= {(node.get("start_line"), "defines", f"{node['kind']} {node['symbol']}") for node in records.nodes}
    expected = {(line, what, one) for _, line, what, names in expectations({path: source}) for one in names}
    assert len(expected) == 5
    assert expected <= found
    assert "quarantine" not in records.tables
