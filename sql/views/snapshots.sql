CREATE OR REPLACE VIEW snapshots AS
WITH named AS MATERIALIZED (FROM refs),
dated AS (
    FROM named WHERE kind <> 'commit' QUALIFY row_number() OVER (PARTITION BY repo, day ORDER BY kind = 'current') = 1
),
undated AS (SELECT * REPLACE (NULL::DATE AS day) FROM named ANTI JOIN dated USING (repo, commit) WHERE kind = 'commit')
SELECT repo, day, commit, build, snapshot_hash, node_count, edge_count, fingerprint, published_at,
       latest.repo IS NOT NULL AS is_current
FROM (FROM dated UNION ALL FROM undated)
LEFT JOIN (SELECT repo, day, build FROM named WHERE kind = 'current') AS latest USING (repo, day, build);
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
