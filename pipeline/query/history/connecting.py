"""Opens a connection to builds that need not be the current ones."""

from pipeline.lake.connection import Connection
from pipeline.lake.lake import Lake
from pipeline.lake.records import Ref
from pipeline.lake.refs import current_refs, read_layers
from pipeline.lake.schema.projects import PROJECT


def connect_to(lake: Lake, refs: list[Ref]) -> Connection:
    """The builds are linked with each other, as the current ones are."""
    builds = {ref.repo: ref.build for ref in refs}
    is_alone = len(builds) < 2 and not read_layers(lake, PROJECT)
    if is_alone or builds == {ref.repo: ref.build for ref in current_refs(lake)}:
        return Connection(lake, refs)
    from pipeline.query.history.links import Links  # imports Polars

    return Connection(lake, refs, Links(lake, builds))
