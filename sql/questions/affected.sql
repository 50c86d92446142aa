WITH walked AS MATERIALIZED (
    FROM dependents($seeds, 2147483647, $min_confidence, max_doubt := $max_doubt, repos := $repos::VARCHAR[])
)
SELECT named.*, possible, is_indirect, via_repo, via_id, node_hash
FROM with_names('walked') AS named JOIN walked USING (repo, node_id)
JOIN (SELECT repo, node_id, node_hash FROM nodes WHERE node_id IN (SELECT node_id FROM walked)) USING (repo, node_id)
ORDER BY possible, named.depth, is_test, repo, node_id;
