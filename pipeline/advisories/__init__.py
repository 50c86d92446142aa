"""Reads advisories in the OSV format, and compares the lake's dependencies with them.

`files.py` finds the records in a folder or zip, `osv.py` turns each into rows, and `loading.py` merges those into the
layer `advisories`. SQL cannot order versions, so `comparing.py` stores a verdict for each version that a repository has
of an affected package, by the rules in `versions.py`. It runs after each load and each build. For `--at` and
for a review, `query/history/connecting.py` computes the verdicts in memory.

The view `exposures` joins the three. A verdict belongs to a version and to the advisory's ranges, not to a build. So it
is never outdated, and where one is missing the view keeps the row and says so.
"""
