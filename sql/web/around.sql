-- The first neighbours on each side of some nodes. A constructor `stands_for` its class where it is called.
WITH seeds AS (SELECT unnest($seeds, recursive := true)),
crossed AS MATERIALIZED (SELECT source_repo, source_id, target_repo, target_id, edge_type FROM crossings),
arcs AS NOT MATERIALIZED (
    FROM (
        SELECT repo AS source_repo, source_id, repo AS target_repo, target_id, edge_type FROM adjacency
        UNION ALL
        FROM crossed
    )
    WHERE edge_type NOT IN (
        'contains', 'member_of', 'tests', 'tested_by', 'inherits', 'similar_to', 'co_tested_with', 'owned_by',
        'authored_by'
    )
),
steps AS (
    SELECT near_repo, near_id, side, repo, node_id, arg_min(edge_type, (edge_type <> 'calls', edge_type)) AS edge_type
    FROM (
        SELECT repo, stands_for, 'left', source_repo, source_id, edge_type
        FROM arcs JOIN seeds ON target_repo = repo AND target_id = node_id
        WHERE stands_for = node_id OR edge_type = 'calls'
        UNION ALL
        SELECT repo, stands_for, 'right', target_repo, target_id, edge_type
        FROM arcs JOIN seeds ON source_repo = repo AND source_id = node_id
        WHERE stands_for = node_id
    ) AS found(near_repo, near_id, side, repo, node_id, edge_type)
    ANTI JOIN (SELECT repo, external_id AS node_id, edge_type FROM linked_edges) USING (repo, node_id, edge_type)
    WHERE (repo, node_id) <> (near_repo, near_id)
    GROUP BY ALL
),
kept AS MATERIALIZED (
    SELECT steps.*, node_hash, symbol, kind, path, start_line AS line, is_test,
           count(*) OVER own AS total,
           row_number() OVER (
               own ORDER BY is_test, kind = 'external', edge_type NOT IN ('extends', 'implements', 'overrides'),
                            edge_type <> 'calls', repo, node_id
           ) AS place
    FROM steps JOIN nodes USING (repo, node_id)
    WINDOW own AS (PARTITION BY near_repo, near_id, side)
    QUALIFY place <= $limit OR total = $limit + 1  -- the last takes no more room than a box that counts it
),
onward AS (
    SELECT 'left' AS side, target_repo AS repo, target_id AS node_id FROM arcs WHERE target_id IN (SELECT node_id FROM kept)
    UNION
    SELECT 'right', source_repo, source_id FROM arcs WHERE source_id IN (SELECT node_id FROM kept)
)
SELECT kept.*, onward.side IS NOT NULL AS leads_on
FROM kept LEFT JOIN onward USING (side, repo, node_id)
ORDER BY place;
