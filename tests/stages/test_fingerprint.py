import ast
import re
import sys
from importlib.metadata import packages_distributions
from pathlib import Path

import grimp
import pytest

from pipeline.build import fingerprint
from pipeline.identity import code_key
from pipeline.lake.cache import Cache
from pipeline.lake.lake import Lake

ROOT = Path(fingerprint.__file__).parents[2]
OWN = {"extractors", "pipeline"}
CHANGE_NO_ROW = {"duckdb", "filelock", "msgspec", "pathspec", "polars", "polars_hash", "psutil", "tomlkit"}
PIPELINE_FILES = fingerprint.pipeline_files()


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
    hashed = set(PIPELINE_FILES)
    for apart in ("enrich", "advisories", "lake"):  # the first two have versions of their own
        hashed |= {*fingerprint.code_files(f"pipeline/{apart}")}
    assert {"pipeline.derive", "pipeline.frameworks", "pipeline.resolve.evaluator"} <= imported
    for place in (ROOT / module.replace(".", "/") for module in imported):
        assert {f"{place}.py", f"{place}/__init__.py"} & hashed, place


@pytest.mark.parametrize(
    ("path", "text", "counts"),
    [
        ("graph.py", "x = 1  # a comment", False),
        ("graph.py", "x = 2", True),
        ("cli/new.py", "x = 1", False),
        ("new/patterns.toml", "# a comment", True),
        ("lake/store.py", "x = 1", False),
        ("lake/frames.py", "x = 1", True),
        ("lake/schema/new.py", "x = 1", True),
    ],
)
def test_which_changes_count(tmp_path, monkeypatch, path, text, counts):
    monkeypatch.setattr(fingerprint, "_ROOT", tmp_path)
    (tmp_path / "pipeline/lake").mkdir(parents=True)
    hashes = []
    for name, content in (("graph.py", "x = 1"), (path, text)):
        file = tmp_path / "pipeline" / name
        file.parent.mkdir(exist_ok=True)
        file.write_text(content)
        hashes.append(fingerprint.pipeline_version.__wrapped__())
    assert (hashes[0] != hashes[1]) == counts


def is_alike(one, other):
    return code_key([("a.py", one.encode())]) == code_key([("a.py", other.encode())])


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("def f():\n    return 1\n", '''"""A."""\r\n\n# it's\ndef f():  # (\n    r"""B\n    #"""\n\n    return 1'''),
        ("f(a, [b], {c: d})", "f(\n    a,  # first\n    [\n        b,\n    ],\n    {c:\n d},\n)"),
        ("from a import b, c", "from a import (\n    b,\n    c,\n)"),
        ("x = a.b().c() + d", "x = (\n    a.b()\n    .c()\n    + d\n)"),
        ("if a and b:\n    c", "if a and \\\n  b:\n    c"),
        ("a, b = c, (d,)", "a, b = (\n    c,\n    (\n        d,\n    ),\n)"),
    ],
)
def test_comments_docstrings_and_wrapping_do_not_count(one, other):
    assert is_alike(one, other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("x = '# a'", "x = '# b'"),
        ('f(\n    """a"""\n)', 'f(\n    """b"""\n)'),
        ('x = """\n\na"""', 'x = """\na"""'),
        ('f"{a()}"', 'f"{b()}"'),
        ("if a:\n    b\n    c", "if a:\n    b\nc"),
        ("x = (\n    a,\n)", "x = (\n    a\n)"),
        ("x[\n    f(a, b),\n]", "x[\n    f(a, b)\n]"),
        ("x = (\n    lambda a, b: a,\n)", "x = (\n    lambda a, b: a\n)"),
        ("x = (\n    a + b\n) * c", "x = a + b * c"),
        ("assert (\n    a,\n    b,\n)", "assert a, b"),
    ],
)
def test_code_counts(one, other):
    assert not is_alike(one, other)


def test_no_hashed_code_reads_a_docstring():
    for path in (*PIPELINE_FILES, *fingerprint.code_files("extractors")):
        assert not path.endswith(".py") or not re.search(r"\.__doc__|getdoc\(|getsource\(", Path(path).read_text()), (
            path
        )


def test_a_lake_saves_normalising_the_code_again(space, monkeypatch):
    space.index({"a.py": "x = 1\n"})
    stored, versions = Cache(Lake(space.lake), "code"), []
    for normalise in (code_key, None):
        monkeypatch.setattr(fingerprint, "code_key", normalise)
        monkeypatch.setattr(fingerprint, "_code_keys", {})
        fingerprint.extractor_version.cache_clear()
        fingerprint.pipeline_version.cache_clear()
        fingerprint.load_versions(stored)
        versions.append((fingerprint.extractor_version(), fingerprint.pipeline_version()))
    assert versions[0] == versions[1]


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
