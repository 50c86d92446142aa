"""Defines what a layout returns: the targets that it has picked for some links."""

Target = tuple[str, int]  # a path, and the index of a definition in it
Settled = dict[tuple[str, int], list[Target]]  # by path, and the index of a link in it
