CREATE OR REPLACE MACRO path(origin, goal, max_depth := 32, min_confidence := 0) AS TABLE
WITH RECURSIVE towards AS MATERIALIZED (
    FROM dependents(seeds_named(goal), max_depth, min_confidence, at_first := []::VARCHAR[])
),
trail AS (
    (FROM towards SEMI JOIN symbols_named(origin) USING (repo, node_id) ORDER BY depth, repo, node_id LIMIT 1)
    UNION ALL
    SELECT towards.* FROM trail JOIN towards ON towards.repo = trail.via_repo AND towards.node_id = trail.via_id
)
SELECT max(depth) OVER () - depth AS step, * EXCLUDE (depth, via) FROM with_names('trail') ORDER BY step;
COMMENT ON MACRO TABLE path IS 'A shortest chain by which one name depends on another: a row for each node, with its edge to the next.';
