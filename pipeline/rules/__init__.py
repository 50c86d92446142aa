"""Checks the architecture: evaluates the rules of codelake.toml on a set of builds.

Take the rule `from = "domain/"`, `forbid = "library:sqlalchemy"`.

1. `definitions` reads its table, and `selectors` each of its sides.
2. For each repository, `code` lists the dependencies that are written in it, and what each selector matches.
3. `dependencies` keeps those that lead from one side to the other. This is cached by the rule and the builds.
4. `evaluation` puts the repositories together, and `mismatches` makes sure that `domain/` matched a file somewhere.
   `cycles` also works on all repositories at once, and `queries` runs a rule that is SQL. Each gives an `Outcome`.
5. `layer` stores the outcomes for the views `violations` and `rule_status`.
"""
