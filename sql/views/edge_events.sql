CREATE OR REPLACE VIEW edge_events AS
WITH days AS (
    SELECT repo, day, list_append(earlier, {build: build, commit: commit, fingerprint: fingerprint}) AS steps
    FROM refs WHERE kind = 'day'
),
steps AS (SELECT repo, day, generate_subscripts(steps, 1) AS step, unnest(steps, recursive := true) FROM days),
-- The refs alone decide which builds are neighbours, so a pair that a backfill has split no longer counts.
pairs AS (
    SELECT repo, day, step, commit, lag(build) OVER timeline AS from_build, build AS to_build,
           lag(fingerprint) OVER timeline IS DISTINCT FROM fingerprint AS profile_changed
    FROM steps WINDOW timeline AS (PARTITION BY repo ORDER BY day, step)
)
SELECT repo, day, step, commit, event, edge_type, source, target, path, line, edge_hash, source_hash, target_hash,
       from_build, to_build, profile_changed
FROM pairs JOIN $past_events AS changes USING (repo, from_build, to_build);
COMMENT ON VIEW edge_events IS 'Each edge that was added or removed since the first day that was built.';
COMMENT ON COLUMN edge_events.repo IS 'The repository''s name in this lake.';
COMMENT ON COLUMN edge_events.day IS 'The first day that was built with the change.';
COMMENT ON COLUMN edge_events.step IS 'Which of that day''s builds brought it, from 1.';
COMMENT ON COLUMN edge_events.commit IS 'That build''s commit; null for uncommitted files.';
COMMENT ON COLUMN edge_events.event IS '`added` or `removed`.';
COMMENT ON COLUMN edge_events.edge_type IS 'The relation, such as `calls`.';
COMMENT ON COLUMN edge_events.source IS 'The source node''s qualified name.';
COMMENT ON COLUMN edge_events.target IS 'The target node''s qualified name.';
COMMENT ON COLUMN edge_events.path IS 'The file of its first site, in the build that has the edge.';
COMMENT ON COLUMN edge_events.line IS 'The line of that site.';
COMMENT ON COLUMN edge_events.edge_hash IS 'The edge.';
COMMENT ON COLUMN edge_events.source_hash IS 'The node that the edge starts from.';
COMMENT ON COLUMN edge_events.target_hash IS 'The node that the edge leads to.';
COMMENT ON COLUMN edge_events.from_build IS 'The build before.';
COMMENT ON COLUMN edge_events.to_build IS 'The build after.';
COMMENT ON COLUMN edge_events.profile_changed IS 'Whether settings or codelake''s version changed too, and may be the cause.';
