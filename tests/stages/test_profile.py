import ast
import sys
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

from pipeline.stages import profile

ROOT = Path(profile.__file__).parents[2]
OWN = {"extractors", "pipeline"}
CHANGE_NO_ROW = {"msgspec", "polars", "polars_hash"}


def imported_distributions(*places):
    files = [file for place in places for file in ([ROOT / place] if "." in place else (ROOT / place).rglob("*.py"))]
    nodes = [node for file in files for node in ast.walk(ast.parse(file.read_text()))]
    modules = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    modules += [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    packages = {module.partition(".")[0] for module in modules} - sys.stdlib_module_names - OWN - CHANGE_NO_ROW
    known = packages_distributions()
    return {known[package][0].lower().replace("-", "_") for package in packages}


def test_every_library_that_shapes_a_row_is_in_the_fingerprint():
    assert {"pyyaml", "sqlglot"} <= imported_distributions("extractors") <= set(profile.EXTRACTOR_LIBRARIES)
    graph = imported_distributions(*profile._GRAPH_CODE, *profile._GRAPH_FILES)
    assert {"pystemmer"} <= graph <= {*profile.GRAPH_LIBRARIES, *profile.EXTRACTOR_LIBRARIES}


@pytest.mark.parametrize("library", ["sqlglot", "pyyaml", "pystemmer"])
def test_another_version_of_one_gives_another_build(space, monkeypatch, library):
    builds = set()
    for installed in ([f"{library}-0.1", *profile._installed()], profile._installed()):
        monkeypatch.setattr(profile, "_installed", installed.copy)
        profile.extractor_version.cache_clear()
        profile.pipeline_version.cache_clear()
        space.index({"a.py": "x = 1\n"})
        builds |= set(space.sql("SELECT build FROM refs"))
    assert len(builds) == 2
