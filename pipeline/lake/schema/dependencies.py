"""The table of the packages that manifests and lock files name."""

from pipeline.lake.schema.graph import PATH
from pipeline.lake.table import Column, Table

ECOSYSTEM = Column(
    "ecosystem", "VARCHAR", "The purl type: `pypi`, `npm`, `golang`, `cargo`, `maven`, `nuget`, `gem` or `composer`."
)
PACKAGE_NAME = Column(
    "name", "VARCHAR", "The package, as its registry names it: normalised for PyPI, and `group:artifact` for Maven."
)

DEPENDENCIES = Table(
    "dependencies",
    "The packages that each manifest declares and each lock file pins.",
    (
        PATH._replace(description="The manifest or lock file."),
        ECOSYSTEM,
        PACKAGE_NAME,
        Column("requirement", "VARCHAR", "What the project asks for, such as `^1.2` or a URL.", nullable=True),
        Column("version", "VARCHAR", "The exact version that this file pins, if it pins one.", nullable=True),
        Column("is_direct", "BOOLEAN", "Whether the project itself asks for it; null if no file says.", nullable=True),
        Column("scope", "VARCHAR", "`runtime`, `optional`, `peer`, `dev` or `build`; null if no file says.", True),
        Column("purl", "VARCHAR", "Its package URL, with `version` if there is one."),
        Column(
            "role",
            "VARCHAR",
            "`declared` in a manifest, `locked` in a lock file, or `constraint` where the file only sets the version"
            " that others would get.",
        ),
        Column(
            "resolved_version",
            "VARCHAR",
            "The version that gets installed: for a declared package what its lock file pins, and otherwise `version`.",
            nullable=True,
        ),
        Column("origin", "VARCHAR", "Where it comes from: `registry`, `git`, `url`, or `local` for a folder."),
        Column("alias", "VARCHAR", "The name that the code knows it by, if the manifest gives it another.", True),
    ),
    has_history=True,
)

TABLES = (DEPENDENCIES,)
