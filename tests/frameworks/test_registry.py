"""The registry lists every framework, loads only what a language needs, and survives a faulty one."""

import logging
import pickle
import pkgutil
import subprocess
import sys

from pipeline import frameworks
from pipeline.frameworks import apply_frameworks, registry
from pipeline.frameworks.machinery.framework import Framework
from tests.dataflow.programs import resolve

APPLICATION = """
    import flask, os
    app = flask.Flask(__name__)
    @app.get("/a")
    def a(): os.getenv("A")
    """


def test_every_module_is_registered():
    modules = {module.name for module in pkgutil.iter_modules(frameworks.__path__)}
    assert modules - {"machinery", "registry", "tables"} == {name.partition(".")[0] for name in registry.FRAMEWORKS}


def test_a_language_loads_only_its_own_frameworks_and_no_table_library():
    script = "import sys; from pipeline.frameworks import registry; registry.for_language('go'); print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "pipeline.frameworks.gin" in loaded
    assert not loaded & {"pipeline.frameworks.django", "pipeline.frameworks.spring", "polars", "duckdb"}


def fail(scan):
    raise KeyError("odd")


def test_a_faulty_framework_costs_only_its_own_findings(monkeypatch, caplog):
    faulty = {
        "early": Framework(prepare=fail),
        "plain": Framework(find=fail),
        "late": Framework(find=lambda scan: scan.later(fail)),
        "unused": Framework(packages="absent", find=fail),
    }
    registered = registry.for_language("python")
    monkeypatch.setattr(registry, "for_language", lambda language: faulty | registered)
    with caplog.at_level(logging.DEBUG, "pipeline.frameworks"):
        found = pickle.loads(pickle.dumps(apply_frameworks(*resolve({"a.py": APPLICATION}), {})))

    assert {node["symbol"] for node in found.nodes} == {"GET /a", "A"}
    reason = f"KeyError at tests/frameworks/test_registry.py:{fail.__code__.co_firstlineno + 1}, on python code: 'odd'"
    rows = [(row["table_name"], row["reason"]) for row in found.tables["quarantine"]]
    assert rows == [("early", reason), ("plain", reason), ("late", reason)]
    assert caplog.text.count('raise KeyError("odd")') == 3
