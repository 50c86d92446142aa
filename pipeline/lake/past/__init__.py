"""Stores many builds of a repository as rows with intervals, so that a row which they share is stored once.

Take a lake with 1 and 5 March, in which `pay` calls `charge`, and a backfill of 3 March, when it did not:

1. The edge is one row of `past/edges`, valid from 1 March with no end.
2. The backfill adds the tables of 3 March to a `batch.Batch`, which keeps them in memory, also as intervals.
3. `compaction.compact` lays out the new chain of builds: 1, 3 and 5 March. `intervals.moved` cuts the stored rows to
   the days that they still stand for, which gives the edge two rows: from 1 to 3 March, and from 5 March on. The
   batch's rows get the days from 3 to 5 March.
4. `intervals.joined` merges the equal rows that now touch, and `files.write_rows` stores the result as new files.
5. One put of the head (see `lake.history`) publishes them. The old files stay until gc finds them unused.

`restore` turns the rows of one position back into a build's tables, for `--at`.
"""
