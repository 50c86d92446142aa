"""The algebra of rows with intervals, against a table for each position."""

from collections import Counter
from itertools import pairwise

import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.lake.past.chains import moves_into
from pipeline.lake.past.intervals import END, OPEN, START, holding, joined, moved, rows_at

SCHEMA = {"name": pl.String, "names": pl.List(pl.String)}
ROWS = st.lists(st.tuples(st.sampled_from(["a", "b", None]), st.sampled_from([None, (), ("x",)])), max_size=5)
CHAINS = st.dictionaries(st.integers(-3, 6), st.sampled_from(["", *"pqrs"])).map(lambda own: dict(sorted(own.items())))


def frame(rows):
    return pl.DataFrame([(name, None if names is None else list(names)) for name, names in rows], SCHEMA, orient="row")


def stored(chain, tables):
    pieces = [holding(frame(tables.get(chain[start], [])), start, end) for start, end in pairwise([*chain, OPEN])]
    return joined(pl.concat([holding(frame([]), 0), *pieces]))


def counted(rows):
    return Counter(map(repr, rows.rows()))


@settings(max_examples=60)
@given(st.fixed_dictionaries(dict.fromkeys("pqrs", ROWS)), CHAINS, CHAINS)
def test_any_chain_can_be_made_from_any_other(tables, old, new):
    added = {part: at for at, part in enumerate(sorted(set("pqrs") - set(old.values())))}
    moves = moves_into(new, old, added)
    batch = stored({at: part for part, at in added.items()}, tables)
    rows = joined(pl.concat([moved(stored(old, tables), moves.kept + moves.copied), moved(batch, moves.added)]))
    for position, part in new.items():
        assert counted(rows_at(rows.lazy(), position).collect()) == counted(frame(tables.get(part, [])))
    assert not counted(rows.drop(END)).keys() & counted(rows.drop(START)).keys()  # no two intervals touch
