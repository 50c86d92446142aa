from datetime import date

import pytest

from pipeline import indexing
from pipeline.lake.config import Source
from pipeline.lake.lake import Lake

CALLEES = {"2024-01-01": "a", "2024-01-03": "b", "2024-01-09": "c", "2024-01-10": "a"}


class Story:
    """A repository with a commit on each of four days, in which `run` calls one function after another."""

    def __init__(self, space):
        self.space = space
        self.commits = {
            day: space.commit(self.calling(callee), when=f"{day}T12:00:00+00:00") for day, callee in CALLEES.items()
        }

    @staticmethod
    def calling(callee):
        defined = "".join(f"def {name}(): ...\n" for name in "abc")
        return {"lib.py": defined, "app.py": f"import lib\n\ndef run():\n    lib.{callee}()\n"}

    def backfill(self, *days):
        lake, source = Lake.open(self.space.lake, create=True), Source(str(self.space.repo), blame=False)
        for day in days or self.commits:
            indexing.index(lake, indexing.plan_day(lake, "shop", source, date.fromisoformat(day)))


@pytest.fixture
def story(space):
    return Story(space)
