"""Whether a layer's part is stored, asked without importing Polars."""

from pipeline.lake.schema import tables_of
from pipeline.lake.store import Lake


def has_part(lake: Lake, scope: str, repo: str, part: str) -> bool:
    return all(lake.table_file(table.name, repo, part).exists() for table in tables_of(scope))
