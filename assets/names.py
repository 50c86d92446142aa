"""Names everything that codelake defines in Dagster, under the `key_prefix` of codelake.toml."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import dagster as dg

from pipeline.errors import InputError
from pipeline.lake.config import Config
from pipeline.stages import STAGES

BUILD_DAY = "build_day"
_PREFIX = re.compile(r"\w+(/\w+)*", re.ASCII)


@dataclass(frozen=True)
class Names:
    prefix: tuple[str, ...] = ()

    @classmethod
    def of(cls, config: Config) -> "Names":
        text = config.dagster.key_prefix
        if text and not _PREFIX.fullmatch(text):
            raise InputError(
                f"codelake.toml has the key_prefix {text!r}: use letters, digits and '_', with '/' between the parts,"
                " like 'platform/codelake'"
            )
        return cls(tuple(text.split("/")) if text else ())

    def key(self, asset: str) -> dg.AssetKey:
        return dg.AssetKey([*self.prefix, asset])

    def name(self, plain: str) -> str:
        """The name of a job, a schedule, a sensor or a group. Within a code location, each must be unique."""
        return "_".join((*self.prefix, plain))

    def runs_stages(self, job: str | None, selection: Iterable[dg.AssetKey] | None) -> bool:
        """Whether a run or a backfill is this lake's. The instance may also hold those of a team, or another lake."""
        return job == self.name(BUILD_DAY) or any(key == self.key(key.path[-1]) for key in _stages_in(selection))


def runs_stages_of_any_lake(job: str | None, selection: Iterable[dg.AssetKey] | None) -> bool:
    """For the instance, which serves every code location and so knows no prefix."""
    return f"_{job}".endswith(f"_{BUILD_DAY}") or bool(_stages_in(selection))


def _stages_in(selection: Iterable[dg.AssetKey] | None) -> list[dg.AssetKey]:
    return [key for key in selection or () if key.path[-1] in STAGES]
