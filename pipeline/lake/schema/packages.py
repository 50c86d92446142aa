"""The table that joins external names to packages."""

from pipeline.lake.schema.dependencies import ECOSYSTEM
from pipeline.lake.schema.graph import NODE_HASH, PATH
from pipeline.lake.table import Column, Table

TABLES = (
    Table(
        "external_packages",
        "The package behind each external name, for each file that uses it. Standard libraries are left out.",
        (
            PATH._replace(description="The file that uses the name. It decides which manifests hold."),
            NODE_HASH._replace(description="The external node."),
            Column("module", "VARCHAR", "The leading part of the name that decides its package, such as `yaml`."),
            ECOSYSTEM,
            Column("name", "VARCHAR", "The package, as in `dependencies`; null if it is not known.", nullable=True),
            Column(
                "status",
                "VARCHAR",
                "`declared` by a manifest at or above the file, `indirect` if it is only installed for another package,"
                " or `undeclared`.",
            ),
            Column(
                "basis",
                "VARCHAR",
                "`exact` by the ecosystem's rules, `known` from a list of well-known packages, or a `guess`.",
            ),
            Column("requirement", "VARCHAR", "What the nearest of those manifests asks for.", nullable=True),
            Column("version", "VARCHAR", "The version that the file gets, if exactly one is pinned.", nullable=True),
            Column("manifests", "VARCHAR[]", "The manifests and lock files that name the package and may hold here."),
        ),
        has_history=True,
    ),
)
