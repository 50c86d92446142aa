-- empty: SELECT NULL::VARCHAR AS repo, NULL::VARCHAR AS kind, NULL::DATE AS day, NULL::VARCHAR AS commit, NULL::VARCHAR AS build, NULL::VARCHAR AS snapshot_hash, NULL::BIGINT AS node_count, NULL::BIGINT AS edge_count, NULL::VARCHAR AS fingerprint, NULL::TIMESTAMP AS published_at, NULL::STRUCT(build VARCHAR, commit VARCHAR, fingerprint VARCHAR)[] AS earlier
CREATE OR REPLACE VIEW refs AS
SELECT repo,
       CASE WHEN parse_filename(filename) = 'current.json' THEN 'current'
            WHEN parse_path(filename)[-2] = 'days' THEN 'day' ELSE 'commit' END AS kind,
       day, commit, build, snapshot_hash, node_count, edge_count, fingerprint, published_at, earlier
FROM read_json($files('refs/*/**/*.json'), columns = {
    repo: 'VARCHAR', day: 'DATE', commit: 'VARCHAR', build: 'VARCHAR', snapshot_hash: 'VARCHAR',
    node_count: 'BIGINT', edge_count: 'BIGINT', fingerprint: 'VARCHAR', published_at: 'TIMESTAMP',
    earlier: 'STRUCT(build VARCHAR, commit VARCHAR, fingerprint VARCHAR)[]'
}, filename = true, hive_partitioning = false);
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
