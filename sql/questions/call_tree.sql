WITH walked AS MATERIALIZED (
    FROM walk($seeds, 'calls', $outwards, $max_depth, $min_confidence)
)
SELECT named.*, via_repo, via_id FROM with_names('walked') AS named JOIN walked USING (repo, node_id, depth)
ORDER BY is_test, repo, node_id;
