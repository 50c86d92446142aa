"""Facts in, edges out: one engine for every language.

`program` links files into modules and symbols. `evaluator` gives an expression its value on demand,
through `scopes`, `modules`, `members`, `calls` and the others. `references` asks it each distinct
question once, `answers` does so for the files that an edit can `reach`, and `tables` joins the answers to their sites.
"""
