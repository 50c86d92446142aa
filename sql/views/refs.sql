CREATE OR REPLACE VIEW refs AS
-- `read_json` takes thirty times as long for each file.
WITH texts AS (
    SELECT split_part(filename, '/', -2) AS repo, 'current' AS kind, content FROM read_text($files('refs/*/current.json'))
    UNION ALL SELECT repo, if(name LIKE 'days/%', 'day', 'commit'), content FROM $past_refs
)
SELECT repo, kind, unnest(from_json(content, '{
    "day": "DATE", "commit": "VARCHAR", "build": "VARCHAR", "snapshot_hash": "VARCHAR",
    "node_count": "BIGINT", "edge_count": "BIGINT", "fingerprint": "VARCHAR", "published_at": "TIMESTAMP",
    "earlier": [{"build": "VARCHAR", "commit": "VARCHAR", "fingerprint": "VARCHAR"}]
}')), coalesce(content ->> 'release', '0.1.0') AS release
FROM texts WHERE $lake_is_here;
COMMENT ON VIEW refs IS 'Every name that a build is published under.';
COMMENT ON COLUMN refs.repo IS 'The repository''s name in this lake.';
COMMENT ON COLUMN refs.kind IS '`current`, `day` or `commit`.';
COMMENT ON COLUMN refs.day IS 'The day that the run built for.';
COMMENT ON COLUMN refs.commit IS 'The commit, if the files were exactly that commit''s.';
COMMENT ON COLUMN refs.build IS 'The build''s id.';
COMMENT ON COLUMN refs.snapshot_hash IS 'SHA-256 of `snapshot` and the Merkle root of the build''s edges.';
COMMENT ON COLUMN refs.node_count IS 'The build''s nodes.';
COMMENT ON COLUMN refs.edge_count IS 'The build''s edges.';
COMMENT ON COLUMN refs.fingerprint IS 'Equal for builds that were made with the same settings and version.';
COMMENT ON COLUMN refs.published_at IS 'When the ref was written, in UTC.';
COMMENT ON COLUMN refs.earlier IS 'What earlier runs published for the same day.';
COMMENT ON COLUMN refs.release IS 'The codelake that made the build: its version, then `+` and a hash of the code that decides the rows.';
