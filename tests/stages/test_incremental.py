"""After any edit, a build that reuses cached results has the tables of a cold build.

Each language's resolver fixtures form one repository, which is edited at random from a fixed seed.
`CODELAKE_TEST_SEEDS=50` tries more seeds.
"""

import logging
import os
import re
import shutil
from pathlib import Path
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
from tests.stages.mutations import MUTATIONS
from tests.workspace import Workspace, files_in

FIXTURES = Path(__file__).parents[1] / "resolve/fixtures"
LANGUAGES = ("csharp", "go", "java", "python", "ruby", "rust", "typescript")
SEEDS = range(int(os.environ.get("CODELAKE_TEST_SEEDS", "1")))
EDITS = 5
MAX_EDITS = 60  # edits go on past EDITS until enough of them have tested reuse
MIN_REUSES = 2


def fixture_files(language):
    """Each fixture in a folder of its own, without the comments that hold its expectations."""
    files = {}
    for fixture in sorted((FIXTURES / language).glob("*.txt")):
        text = re.sub(r" *(#|//) => .*", "", fixture.read_text(encoding="utf-8"))
        files |= {f"{fixture.stem}/{path}": content for path, content in files_in(text).items()}
    return files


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
        space.index({path: text.encode() for path, text in files.items()}, "--workers", 2)
    assert "resolving a share again" not in caplog.text
    return resolved_paths(caplog.records), sum(hashed)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("language", LANGUAGES)
def test_an_incremental_build_equals_a_cold_one(space, caplog, language, seed):
    random, files = Random(f"{language} {seed}"), fixture_files(language)
    shares, all_hashed = index_with_every_cache(space, caplog, files)
    sources = set(shares)
    assert set(shares.values()) == {1, 2}
    before = tables(space)
    names = set(before["nodes"].filter(pl.col("path").is_in(sources))["name"])
    paths = sorted(path for path in sources if files[path].strip())
    sizes = [len(files[path]) for path in paths]
    reuses = 0  # edits that changed the graph, and after which both caches spared work

    for number in range(MAX_EDITS):
        if number >= EDITS and reuses >= MIN_REUSES:
            break
        (path,), mutate = random.choices(paths, sizes), random.choice(MUTATIONS)
        files[path] = mutate(files[path], names, random)
        resolved, hashed = index_with_every_cache(space, caplog, {path: files[path]})
        after = tables(space)
        for name, cold in cold_tables(space).items():
            try:
                assert_frame_equal(after[name], cold, check_exact=True)
            except AssertionError as error:
                pytest.fail(f"`{name}` differs after edit {number}, {mutate.__name__} in {path}: {error}")
        changed = not after["merkle"].equals(before["merkle"])
        reuses += changed and path in resolved and resolved.keys() < sources and hashed < all_hashed / 2
        before = after

    assert reuses >= MIN_REUSES
