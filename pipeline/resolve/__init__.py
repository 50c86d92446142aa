"""Facts in, edges out: one engine for every language.

`program` links files into modules and symbols. `evaluator` gives an expression its value on demand,
through `scopes`, `modules`, `members`, `calls` and the others. `references` asks it each distinct
question once, `answers` does so for the files that an edit can `reach`, and `resolution` gathers them.
All that is plain Python, for a forked process. With Polars, `tables` joins the answers to the sites in a `listing`.
"""
