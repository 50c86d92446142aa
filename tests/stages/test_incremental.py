"""After any edit, a build that reuses cached results has the tables of a cold build.

Each language's resolver fixtures form one repository, whose files are edited, added, removed and renamed at random
from a fixed seed. `CODELAKE_TEST_SEEDS=50` tries more seeds.
"""

import logging
import shutil
from random import Random

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from pipeline.build import column_cache, resolving
from pipeline.lake.lake import Lake
from pipeline.lake.reading import scan
from pipeline.lake.refs import read_ref
from pipeline.lake.schema import tables_of
from tests.child_functions import resolve_in_small_shares, resolved_paths
from tests.resolve.fixture_files import LANGUAGES, merged_fixtures
from tests.stages.mutations import (
    SEEDS,
    add_file,
    applied,
    edit_file,
    edit_manifest,
    is_manifest,
    remove_file,
    rename_file,
)
from tests.workspace import Workspace

MAX_CHANGES = 60


def tables(space):
    lake = Lake.open(space.lake)
    build = read_ref(lake, "shop").build
    return {table.name: scan(lake, table.name, "shop", build).collect() for table in tables_of()}


def cold_tables(space):
    cold = Workspace(space.folder)
    cold.lake = space.folder / "cold"
    shutil.rmtree(cold.lake, ignore_errors=True)
    cold.index({}, "--workers", 1)
    return tables(cold)


def index_with_every_cache(space, caplog, files):
    """Returns the share of each path that was resolved again, and the number of nodes that were hashed again."""
    hashed, computed = [], column_cache.computed
    caplog.clear()

    def counted(frame, value):
        if value.meta.output_name() == "node_hash":
            hashed.append(frame.height)
        return computed(frame, value)

    with pytest.MonkeyPatch.context() as patch, caplog.at_level(logging.DEBUG, "pipeline"):
        patch.setattr(resolving, "resolve_languages", resolve_in_small_shares)
        patch.setattr(column_cache, "computed", counted)
        patch.setattr(column_cache, "MIN_ROWS", 1)
        space.index({path: None if text is None else text.encode() for path, text in files.items()}, "--workers", 2)
    assert "resolving a share again" not in caplog.text
    return resolved_paths(caplog.records), sum(hashed)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("language", LANGUAGES)
def test_an_incremental_build_equals_a_cold_one(space, caplog, language, seed):
    random, original = Random(f"{language} {seed}"), merged_fixtures(language)
    shares, all_hashed = index_with_every_cache(space, caplog, files := original)
    assert set(shares.values()) == {1, 2}
    before = tables(space)
    names = set(before["nodes"].filter(pl.col("path").is_in(list(shares)))["name"])
    # Each kind of change is made again until both caches have spared work after it.
    pending = [edit_file, add_file, remove_file, rename_file, *[edit_manifest] * any(map(is_manifest, files))]

    for number in range(MAX_CHANGES):
        change = pending[number % len(pending)]
        changes = change(files, original, names, random)
        files = applied(files, changes)
        resolved, hashed = index_with_every_cache(space, caplog, changes)
        was_compared = f"{language} files changed since the cached resolution" in caplog.text
        after = tables(space)
        for name, cold in cold_tables(space).items():
            try:
                assert_frame_equal(after[name], cold, check_exact=True)
            except AssertionError as error:
                pytest.fail(f"`{name}` differs after change {number}, {change.__name__} of {list(changes)}: {error}")
        has_effect = change is edit_manifest or not after["merkle"].equals(before["merkle"])
        if has_effect and was_compared and len(resolved) < len(shares) and hashed < all_hashed / 2:
            pending.remove(change)
        if not pending:
            break
        before = after

    assert not pending


CONTROLLER = """
    import org.springframework.web.bind.annotation.*;
    @RestController @RequestMapping("/api") class Pets implements PetsApi { public void listPets() {} }
    """
OPENAPI = "{openapi: 3.0.0, info: {}, paths: {/pets: {get: {operationId: listPets}}}}"


@pytest.mark.parametrize(
    ("files", "path", "text", "table"),
    [
        (
            {"a.py": 'def f(db, run):\n    run("select id from carts")'},
            "schema.sql",
            "CREATE TABLE carts (id int);",
            "edges",
        ),
        ({"Pets.java": CONTROLLER}, "api.yaml", OPENAPI, "routes"),
    ],
)
def test_findings_follow_a_file_that_is_no_program(space, files, path, text, table):
    space.index(files)
    before = tables(space)
    space.index({path: text})
    after, cold = tables(space), cold_tables(space)
    assert not after[table].equals(before[table])
    assert [name for name in cold if not after[name].equals(cold[name])] == []


def test_a_language_is_not_resolved_after_an_edit_that_it_cannot_see(space, caplog):
    space.index({"a.py": "import os\nos.getenv('PORT')", "b.go": "package b", "Dockerfile": "FROM a"})
    with caplog.at_level(logging.INFO, "pipeline"):
        space.index({"b.go": "package c", "Dockerfile": "FROM b\nENV PORT=80"})
    assert "resolving no python files" in caplog.text
    assert "resolving no go files" not in caplog.text
    after = tables(space)
    assert [name for name, cold in cold_tables(space).items() if not after[name].equals(cold)] == []
