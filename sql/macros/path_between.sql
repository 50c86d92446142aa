CREATE OR REPLACE MACRO path_between(origins, goals, max_depth, min_confidence) AS TABLE
WITH RECURSIVE towards AS MATERIALIZED (FROM dependents(goals, max_depth, min_confidence, max_doubt := 0, first_state := 1)),
trail AS (
    (
        FROM towards SEMI JOIN (SELECT unnest(origins, recursive := true)) USING (repo, node_id)
        ORDER BY depth, repo, node_id LIMIT 1
    )
    UNION ALL
    SELECT towards.* FROM trail JOIN towards ON towards.repo = trail.via_repo AND towards.node_id = trail.via_id
)
SELECT max(depth) OVER () - depth AS step, * EXCLUDE (depth, via) FROM with_names('trail') ORDER BY step;
COMMENT ON MACRO TABLE path_between IS 'The `path` from one list of {repo, node_id} to another.';
