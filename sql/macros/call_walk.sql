CREATE OR REPLACE MACRO call_walk(seeds, outwards, max_depth, min_confidence) AS TABLE
WITH walked AS (
    FROM walk(seeds, 'calls', outwards, max_depth, min_confidence)
    ANTI JOIN (SELECT repo, external_id AS node_id FROM $visible('linked_edges') WHERE edge_type = 'calls') USING (repo, node_id)
)
FROM with_names('walked') WHERE depth > 0;
COMMENT ON MACRO TABLE call_walk IS 'What a list of {repo, node_id} calls if `outwards`, or else what calls it.';
