"""Chooses the files, besides a program's own, that frameworks may read.

They see no others, so an edit of any other file, such as a CI workflow, leaves their findings valid.
"""

from extractors.facts import Facts

_FORMATS = ("template", "twig", "openapi", "symfony")
_SUFFIXES = (".proto", ".prisma", ".graphql", ".graphqls", ".gql")
_KINDS = ("table", "view")


def is_for_frameworks(path: str, facts: Facts) -> bool:
    return (
        facts.format in _FORMATS
        or path.lower().endswith(_SUFFIXES)
        or any(definition.kind in _KINDS for definition in facts.definitions)
    )
