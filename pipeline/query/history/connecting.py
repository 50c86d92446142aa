"""Opens a connection to builds that need not be the current ones."""

from collections import ChainMap
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

from pipeline.advisories.comparing import TABLE, comparisons
from pipeline.lake.connection import Connection
from pipeline.lake.lake import Lake
from pipeline.lake.records import Ref
from pipeline.lake.refs import current_refs, read_layers
from pipeline.lake.schema.advisories import ADVISORIES
from pipeline.lake.schema.projects import PROJECT


def connect_to(lake: Lake, refs: list[Ref]) -> Connection:
    """The builds are linked with each other and compared with the advisories, as the current ones are."""
    builds, scopes = {ref.repo: ref.build for ref in refs}, {layer.scope for layer in read_layers(lake)}
    is_alone = len(builds) < 2 and PROJECT not in scopes
    if (is_alone and ADVISORIES not in scopes) or builds == {ref.repo: ref.build for ref in current_refs(lake)}:
        return Connection(lake, refs)
    computed: list[Any] = [_Comparisons(lake, refs)] if ADVISORIES in scopes else []
    if not is_alone:
        from pipeline.query.history.links import Links  # imports Polars

        computed.append(Links(lake, builds))
    return Connection(lake, refs, ChainMap(*computed))


class _Comparisons(Mapping[str, Any]):
    """The one table of comparisons, which is computed when it is first needed."""

    def __init__(self, lake: Lake, refs: list[Ref]) -> None:
        self._lake, self._refs = lake, refs

    def __iter__(self) -> Iterator[str]:
        return iter([TABLE])

    def __len__(self) -> int:
        return 1

    def __getitem__(self, name: str) -> Any:
        if name != TABLE:
            raise KeyError(name)
        return self._rows

    @cached_property
    def _rows(self) -> Any:
        return comparisons(Connection(self._lake, self._refs))
