CREATE OR REPLACE MACRO walk(seeds, along, against, at_first, max_depth, min_confidence) AS TABLE
WITH RECURSIVE crossed AS MATERIALIZED (FROM crossings),
arcs AS NOT MATERIALIZED (
    SELECT repo AS source_repo, source_id, repo AS target_repo, target_id, edge_type, confidence, path, line
    FROM adjacency
    UNION ALL
    SELECT * EXCLUDE (repo) FROM crossed
),
steps AS NOT MATERIALIZED (
    SELECT source_repo AS near_repo, source_id AS near_id, target_repo AS far_repo, target_id AS far_id,
           edge_type, confidence, path, line, true AS forwards, false AS opening
    FROM arcs WHERE len(along) > 0 AND list_contains(along, edge_type)
    UNION ALL
    SELECT target_repo, target_id, source_repo, source_id, edge_type, confidence, path, line, false,
           list_contains(at_first::VARCHAR[], edge_type)
    FROM arcs WHERE len(against || at_first) > 0 AND list_contains(against || at_first, edge_type)
),
-- `opening` holds for as long as every step was one of `at_first`.
reached(repo, node_id, opening, depth, step) USING KEY (repo, node_id, opening) AS (
    SELECT DISTINCT seed.repo::VARCHAR, seed.node_id::INTEGER, true, 0, NULL::STRUCT(
        doubt DOUBLE, via_repo VARCHAR, via_id INTEGER, edge_type VARCHAR, forwards BOOLEAN, path VARCHAR, line INTEGER
    )
    FROM (SELECT unnest(seeds) AS seed)
    UNION ALL
    SELECT far_repo, far_id, steps.opening, min(depth) + 1, min({
        doubt: -confidence, via_repo: near_repo, via_id: near_id, edge_type: edge_type, forwards: forwards,
        path: path, line: line
    })
    FROM steps JOIN (FROM reached WHERE depth < max_depth) AS front ON near_id = front.node_id AND near_repo = front.repo
    ANTI JOIN recurring.reached AS seen
        ON far_id = seen.node_id AND far_repo = seen.repo AND steps.opening = seen.opening
    WHERE confidence >= min_confidence AND front.opening >= steps.opening
    GROUP BY far_repo, far_id, steps.opening
)
SELECT repo, node_id, depth, step.via_repo, step.via_id, step.edge_type, step.forwards, -step.doubt AS confidence,
       step.path || ':' || step.line AS site
FROM reached QUALIFY row_number() OVER (PARTITION BY repo, node_id, depth = 0 ORDER BY depth, opening) = 1;
COMMENT ON MACRO TABLE walk IS 'Breadth first from a list of {repo, node_id}: along some edge types, against others, and against `at_first` only in an unbroken run from a seed. Each seed comes at depth 0, and each node that a step leads to comes once, with its surest last step.';
