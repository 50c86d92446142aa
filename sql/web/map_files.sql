SELECT path, count(*) FILTER (kind <> 'file') AS size, min(node_hash) FILTER (kind = 'file') AS node_hash
FROM (
    FROM nodes WHERE repo = $repo AND path IS NOT NULL AND NOT is_test AND kind <> 'package'
    AND ($community IS NULL OR kind = 'file' OR node_hash IN (
        SELECT node_hash FROM community_members WHERE repo = $repo AND community = $community
    ))
)
GROUP BY path
HAVING $community IS NULL OR size > 0;
