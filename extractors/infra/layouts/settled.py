"""The result of a layout: the targets of some links."""

Target = tuple[str, int]  # a path, and the index of a definition in it
Settled = dict[tuple[str, int], list[Target]]  # by path, and the index of a link in it
