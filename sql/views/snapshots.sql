CREATE OR REPLACE VIEW snapshots AS
-- Windows, not joins, so that the refs are read once and a test of `repo` comes before they are parsed.
WITH marked AS (
    SELECT *, kind <> 'commit' AND row_number() OVER (PARTITION BY repo, day ORDER BY kind = 'commit', kind = 'current') = 1
              AS ends_day
    FROM refs
)
SELECT repo, if(ends_day, day, NULL) AS day, commit, build, snapshot_hash, node_count, edge_count, fingerprint, published_at,
       ends_day AND bool_or(kind = 'current') OVER (PARTITION BY repo, marked.day, build) AS is_current, release
FROM marked
QUALIFY ends_day OR kind = 'commit' AND NOT bool_or(ends_day) OVER (PARTITION BY repo, commit);
COMMENT ON VIEW snapshots IS 'A row for each day that was built, and for each other commit that was.';
COMMENT ON COLUMN snapshots.repo IS 'The repository''s name in this lake.';
COMMENT ON COLUMN snapshots.day IS 'The day that ended with this build; null for a commit that ended none.';
COMMENT ON COLUMN snapshots.commit IS 'The commit, if the files were exactly that commit''s.';
COMMENT ON COLUMN snapshots.build IS 'The build''s id.';
COMMENT ON COLUMN snapshots.snapshot_hash IS 'SHA-256 of `snapshot` and the Merkle root of the build''s edges.';
COMMENT ON COLUMN snapshots.node_count IS 'The build''s nodes.';
COMMENT ON COLUMN snapshots.edge_count IS 'The build''s edges.';
COMMENT ON COLUMN snapshots.fingerprint IS 'Equal for builds that were made with the same settings and version.';
COMMENT ON COLUMN snapshots.published_at IS 'When the ref was written, in UTC.';
COMMENT ON COLUMN snapshots.is_current IS 'Whether the other views show this build.';
COMMENT ON COLUMN snapshots.release IS 'The codelake that made the build: its version, then `+` and a hash of the code that decides the rows.';
