"""Stage 4: hashes the edges into a Merkle tree, whose root identifies the graph. It writes the table `merkle`."""

from pipeline.build.column_cache import ColumnCache
from pipeline.build.draft import Draft
from pipeline.identity import digest
from pipeline.merkle import body_root, merkle_tree


def run(draft: Draft) -> None:
    nodes = draft.tables.read("nodes")
    tree = merkle_tree(nodes, draft.tables.read("edges"), ColumnCache(draft).column)
    draft.tables.write("merkle", tree)
    root = tree["hash"][-1]
    draft.state.roots = {"merkle_root": root, "snapshot_hash": digest("snapshot", root), "body_root": body_root(nodes)}
