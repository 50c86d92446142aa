"""The layer of the loaded advisories, which belongs to no repository, and each repository's layer of comparisons."""

from pipeline.lake.schema.dependencies import ECOSYSTEM, PACKAGE_NAME
from pipeline.lake.table import Column, Table

ADVISORIES, COMPARISONS = "advisories", "comparisons"
OWNER = "_advisories"  # what stands for `repo`; no repository can have this name

ADVISORY = Column("advisory", "VARCHAR", "The advisory's id, such as `GO-2022-0969`.")
VERSIONS_KEY = Column("versions_key", "VARCHAR", "A hash of the affected `ranges` and `versions`.")

TABLES = (
    Table(
        "advisories",
        "The OSV records that `codelake advisories load` has read.",
        (
            ADVISORY,
            Column("aliases", "VARCHAR[]", "Its ids in other databases, such as a CVE."),
            Column("summary", "VARCHAR", "Its title, or else the start of its description.", nullable=True),
            Column("severity", "VARCHAR", "The database's own word, such as `high`, or else a CVSS vector.", True),
            Column("published_at", "TIMESTAMP", "When it was published, in UTC.", nullable=True),
            Column("modified_at", "TIMESTAMP", "When it was last changed, in UTC.", nullable=True),
            Column("is_withdrawn", "BOOLEAN", "Whether it was taken back. It then affects no package."),
            Column("loaded_at", "TIMESTAMP", "When it was last loaded, in UTC."),
        ),
        key=("advisory",),
        scope=ADVISORIES,
    ),
    Table(
        "advisory_packages",
        "Each package that an advisory affects, in the ecosystems that `dependencies` knows.",
        (
            ADVISORY,
            ECOSYSTEM,
            PACKAGE_NAME,
            Column("ranges", "VARCHAR", "The affected ranges, as in OSV's JSON."),
            Column("versions", "VARCHAR[]", "The affected versions that the advisory lists one by one."),
            VERSIONS_KEY,
            Column("modules", "VARCHAR[]", "The affected import paths, if it names any."),
            Column("functions", "VARCHAR[]", "The affected functions, spelled like the symbols of external nodes."),
        ),
        scope=ADVISORIES,
    ),
    Table(
        "advisory_comparisons",
        "Each version that a repository has of an affected package, compared with the advisory's versions.",
        (
            ECOSYSTEM,
            PACKAGE_NAME,
            Column("wanted", "VARCHAR", "The installed version; or else `?` and the requirement, if there is one."),
            VERSIONS_KEY,
            Column("verdict", "VARCHAR", "`affected`, `unaffected`, `unpinned` or `incomparable`."),
            Column("fixed_version", "VARCHAR", "The first later version that is not affected.", nullable=True),
        ),
        scope=COMPARISONS,
    ),
)
