"""GraphQL: a field of the schema `runs` its resolvers, and an operation refers to the fields that it selects."""

from pipeline.frameworks.graphql import classes, decorators, operations, resolver_maps
from pipeline.frameworks.graphql.schema import is_schema_file
from pipeline.frameworks.machinery.framework import Framework, Scan

_PACKAGES = (
    *("graphql", "@graphql-", "@apollo/", "apollo-", "@nestjs/graphql", "type-graphql", "mercurius", "urql", "@urql/"),
    *("react-relay", "@vue/apollo", "graphene", "strawberry", "ariadne", "gql", "GraphQL"),
    *("org.springframework.graphql", "com.netflix.graphql"),
)
_READERS = {
    "typescript": (resolver_maps.find, decorators.find, operations.find),
    "python": (decorators.find, classes.find_graphene, operations.find),
    "java": (decorators.find,),
    "go": (classes.find_gqlgen,),
    "ruby": (classes.find_ruby,),
}


def _find(scan: Scan) -> None:
    code = scan.code
    if code.mentions(*_PACKAGES) or any(map(is_schema_file, code.outlines)):
        for read in _READERS.get(code.language, ()):
            read(scan)


FRAMEWORK = Framework(find=_find)
