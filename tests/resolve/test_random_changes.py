"""After any change, a resolution that reuses the one before it equals a cold one.

This runs in one process and builds no tables, so it tries many more changes than `tests/stages/test_incremental.py`.
`CODELAKE_TEST_SEEDS=200` tries more seeds.
"""

from random import Random

import pytest

from tests.resolve.fixture_files import LANGUAGES, MORE_LANGUAGES, fixtures
from tests.resolve.programs import resolve
from tests.stages.mutations import CHANGES, SEEDS, applied


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("language", LANGUAGES + MORE_LANGUAGES)
def test_a_reused_resolution_equals_a_cold_one(language, seed):
    random, spread, reuses = Random(f"{language} {seed}"), 0, 0
    repositories = [files for files in fixtures(language).values() if len(files) > 2]
    for original in random.sample(repositories, min(3, len(repositories))):
        last = resolve(language, files := original)
        names = {definition.name for packed in last.sources.values() for definition in packed.definitions()}
        for change in random.sample(CHANGES, len(CHANGES)):
            files = applied(files, changes := change(files, original, names, random))
            last = resolve(language, files, last)
            assert last.columns == resolve(language, files).columns, f"after {change.__name__}: {changes}"
            reuses += bool(changes and last.reused)
            spread += bool(last.sources.keys() - last.reused - changes.keys())
    assert reuses, "no change left a file's resolution valid"
    assert spread, "no change affected another file"
