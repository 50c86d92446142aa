CREATE OR REPLACE MACRO snapshot_log() AS TABLE
WITH changes AS (
    SELECT repo, day, count(*) FILTER (event = 'added') AS added, count(*) FILTER (event = 'removed') AS removed
    FROM edge_events GROUP BY ALL
)
SELECT repo, day, commit, is_current, node_count, edge_count,
       if(day IS NULL, NULL, coalesce(added, 0)) AS added, if(day IS NULL, NULL, coalesce(removed, 0)) AS removed,
       snapshot_hash, build, release
FROM snapshots LEFT JOIN changes USING (repo, day)
ORDER BY coalesce(day, published_at::DATE) DESC, day IS NULL, repo, published_at DESC, commit;
COMMENT ON MACRO TABLE snapshot_log IS 'The snapshots from the latest, with the edges that each day added and removed.';
