"""How Django spells a path."""

from pipeline.frameworks.machinery.path_syntax import PathSyntax, as_written, concatenated, parameters

django_paths = parameters(r"<(?:[^<>:]+:)?(?P<name>\w+)>")
# Each entry's path is read before it is added, since some are regular expressions.
SYNTAX = PathSyntax("django", as_written, concatenated, keeps_empty_segments=True)
