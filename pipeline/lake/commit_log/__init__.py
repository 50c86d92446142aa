"""Makes the tables `commits` and `file_changes` of a commit, from its own log or from that of a later commit.

Take a file that commit 1 adds as `a.py`, commit 2 edits, and commit 3 renames to `b.py`.

1. `build.layers.commit_log` reads the three commits from git, and hands them to `tables.log_tables`. `renames` finds
   that all three changes belong to one file, so each is stored with the `path` `b.py`.
2. A backfill builds the day of commit 2. Its ref names the same stored tables, and says where its own log ends.
3. For `--at` that day, `log_tables` gets the stored rows. It keeps commits 1 and 2, so `path` is now `a.py`.
"""
