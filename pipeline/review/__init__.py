"""Reviews a change by comparing the graphs of its two sides.

Say that a branch renames `total` to `grand_total`, and forgets the call in `checkout`.

1. `revisions` finds the two commits, and `sides` builds those that the lake lacks. `links` joins each build to the
   repositories that import it or share a project with it.
2. `comparison` lists the edited files and the nodes that only one side has. `successors` pairs `total` with
   `grand_total`.
3. `sites` takes each reference that led to `total` in the base and finds it again in the head, and `dangling` sees that
   it now leads nowhere. `stale_imports` and `misfit_calls` find other breaks, and `broken` gathers them all.
4. `reach` walks from what changed in the head, and from what was removed in the base, to tests, routes and pages.
5. `interfaces`, `cycles`, `rules`, `owners` and `unread` each add a section. `reviewing` puts them into the `Review`
   of `findings`, and `markdown` writes it.
"""
