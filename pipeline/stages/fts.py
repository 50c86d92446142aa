"""Stage 5: builds the full-text index of the nodes and files. A past day gets none until a query asks for it."""

from pipeline.build.column_cache import ColumnCache
from pipeline.build.draft import Draft
from pipeline.search_index import search_tables


def run(draft: Draft) -> None:
    if draft.job.is_past:
        return
    tables = search_tables(draft.tables.read("nodes"), draft.tables.read("bodies"), ColumnCache(draft).words)
    for name, frame in tables.items():
        draft.tables.write(name, frame)
