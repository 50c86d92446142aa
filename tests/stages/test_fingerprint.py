import ast
import sys
from importlib.metadata import packages_distributions
from pathlib import Path

import grimp
import pytest

from pipeline.build import fingerprint

ROOT = Path(fingerprint.__file__).parents[2]
OWN = {"extractors", "pipeline"}
CHANGE_NO_ROW = {"duckdb", "filelock", "msgspec", "pathspec", "polars", "polars_hash", "psutil", "tomlkit"}
PIPELINE_FILES = fingerprint.code_files("pipeline", fingerprint.NOT_IN_FINGERPRINT)


def imported_distributions(paths):
    files = [Path(path) for path in paths if path.endswith(".py")]
    nodes = [node for file in files for node in ast.walk(ast.parse(file.read_text()))]
    modules = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    modules += [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    packages = {module.partition(".")[0] for module in modules} - sys.stdlib_module_names - OWN - CHANGE_NO_ROW
    known = packages_distributions()
    return {known[package][0].lower().replace("-", "_") for package in packages}


def test_every_library_that_shapes_a_row_is_in_the_fingerprint():
    extractors = imported_distributions(fingerprint.code_files("extractors"))
    assert {"pyyaml", "sqlglot"} <= extractors <= set(fingerprint.EXTRACTOR_LIBRARIES)
    graph = imported_distributions(PIPELINE_FILES)
    assert {"pystemmer"} <= graph <= {*fingerprint.GRAPH_LIBRARIES, *fingerprint.EXTRACTOR_LIBRARIES}


def test_all_code_that_the_stages_import_is_in_the_fingerprint():
    graph = grimp.build_graph("pipeline", cache_dir=None)
    imported = graph.find_upstream_modules("pipeline.stages", as_package=True)
    hashed = {*PIPELINE_FILES, *fingerprint.code_files("pipeline/enrich")}
    assert {"pipeline.derive", "pipeline.frameworks", "pipeline.resolve.evaluator"} <= imported
    for place in (ROOT / module.replace(".", "/") for module in imported):
        assert {f"{place}.py", f"{place}/__init__.py"} & hashed, place


def test_a_new_package_changes_the_fingerprint_without_being_listed(tmp_path, monkeypatch):
    monkeypatch.setattr(fingerprint, "_ROOT", tmp_path)
    hashes = []
    for path in ("graph.py", "cli/new.py", "new/patterns.toml"):
        file = tmp_path / "pipeline" / path
        file.parent.mkdir(exist_ok=True)
        file.write_text("x = 1")
        hashes.append(fingerprint.code_hash("pipeline", fingerprint.NOT_IN_FINGERPRINT))
    assert hashes[0] == hashes[1] != hashes[2]


@pytest.mark.parametrize("library", ["sqlglot", "pyyaml", "pystemmer"])
def test_another_version_of_one_gives_another_build(space, monkeypatch, library):
    builds = set()
    for installed in ([f"{library}-0.1", *fingerprint._installed()], fingerprint._installed()):
        monkeypatch.setattr(fingerprint, "_installed", installed.copy)
        fingerprint.extractor_version.cache_clear()
        fingerprint.pipeline_version.cache_clear()
        space.index({"a.py": "x = 1\n"})
        builds |= set(space.sql("SELECT build FROM refs"))
    assert len(builds) == 2
