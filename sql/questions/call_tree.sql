WITH walked AS MATERIALIZED (
    FROM walk($seeds, 'calls', $outwards, $max_depth, $min_confidence)
    ANTI JOIN (SELECT repo, external_id AS node_id FROM linked_edges WHERE edge_type = 'calls' AND $outwards) USING (repo, node_id)
)
SELECT named.*, via_repo, via_id FROM with_names('walked') AS named JOIN walked USING (repo, node_id, depth)
ORDER BY is_test, repo, node_id;
