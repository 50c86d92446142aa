"""The tables of git's log. They depend on the commit, not on the files, so they are a layer beside the build."""

from typing import Final

from pipeline.lake.table import Column, Table

COMMIT_LOG = "commit_log"
ADDED: Final = "added"
MODIFIED: Final = "modified"
DELETED: Final = "deleted"
RENAMED: Final = "renamed"
RESTORED: Final = "restored"

COMMIT = Column("commit", "VARCHAR", "The commit's full id.")
AUTHOR = Column("author", "VARCHAR", "The author's name, after `.mailmap`.")
AUTHOR_EMAIL = Column("author_email", "VARCHAR", "The author's address in lower case, after `.mailmap`.")

TABLES = (
    Table(
        "commits",
        "Every commit that the indexed commit reaches, merges too. Empty with `--skip-blame`.",
        (
            COMMIT,
            AUTHOR,
            AUTHOR_EMAIL,
            Column("authored_at", "TIMESTAMP", "When it was written, in UTC; null if invalid.", nullable=True),
            Column("committed_at", "TIMESTAMP", "When it was committed, in UTC; null if invalid.", nullable=True),
            Column("subject", "VARCHAR", "Its message's first paragraph, with secrets masked, up to 500 characters."),
            Column("parents", "VARCHAR[]", "Its parents' ids, the first parent first."),
            Column("is_merge", "BOOLEAN", "Whether it has several parents."),
        ),
        key=("commit",),
        scope=COMMIT_LOG,
    ),
    Table(
        "file_changes",
        "Each file that a commit changed, with its lines added and removed. Merges have no rows.",
        (
            COMMIT,
            Column(
                "path",
                "VARCHAR",
                "The file's last name, to join with `files`; null if it was deleted and another file has the name.",
                nullable=True,
            ),
            Column("added", "INTEGER", "The lines added; null for a binary file.", nullable=True),
            Column("removed", "INTEGER", "The lines removed; null for a binary file.", nullable=True),
            Column("change", "VARCHAR", "`added`, `modified`, `renamed`, `deleted`, or `restored` as it was deleted."),
            Column("path_in_commit", "VARCHAR", "The file's name in this commit."),
            Column("renamed_from", "VARCHAR", "Its name before, if this commit renamed it.", nullable=True),
        ),
        key=("commit", "path_in_commit"),
        scope=COMMIT_LOG,
    ),
)
