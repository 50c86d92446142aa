CREATE OR REPLACE MACRO walk(seeds, along, against, at_first, max_depth, min_confidence) AS TABLE
WITH RECURSIVE starts AS MATERIALIZED (
    SELECT DISTINCT seed.repo::VARCHAR AS repo, seed.node_id::INTEGER AS node_id FROM (SELECT unnest(seeds) AS seed)
),
-- Read once: within a recursion, no filter is pushed into a scan.
arcs AS MATERIALIZED (
    FROM (
        SELECT repo AS source_repo, source_id, repo AS target_repo, target_id, edge_type, confidence, path, line
        FROM adjacency
        -- One step backwards needs only the rows of the seeds, and the table is sorted by target.
        WHERE max_depth > 1 OR len(along) > 0 OR target_id IN (SELECT node_id FROM starts)
        UNION ALL
        SELECT * EXCLUDE (repo) FROM crossings
        UNION ALL
        SELECT repo, source_id, repo, * EXCLUDE (repo, source_id) FROM framework_arcs()
        WHERE list_contains(against::VARCHAR[], 'runs')
    )
    -- A router names each page's component and is part of every page. The page on that line stands for it.
    ANTI JOIN (
        SELECT repo, path AS router, unnest(list(start_line)) AS declared, list(node_id) AS page_ids FROM nodes
        WHERE list_contains(against::VARCHAR[], 'runs') AND kind = 'page' GROUP BY repo, path HAVING count(*) > 1
    ) ON line = declared AND path = router AND source_repo = repo AND NOT list_contains(page_ids, source_id)
    -- Unlike `list_contains`, this is tried once for each entry of the column's dictionary.
    WHERE list_position(along || against || at_first, edge_type) > 0 AND confidence >= min_confidence
),
-- `opening` holds for as long as every step was one of `at_first`.
reached(repo, node_id, opening, depth, step) USING KEY (repo, node_id, opening) AS (
    SELECT repo, node_id, true, 0, NULL::STRUCT(
        doubt DOUBLE, via_repo VARCHAR, via_id INTEGER, edge_type VARCHAR, forwards BOOLEAN, path VARCHAR, line INTEGER
    )
    FROM starts
    UNION ALL
    SELECT far_repo, far_id, opens, min(depth) + 1, min({
        doubt: -confidence, via_repo: near_repo, via_id: near_id, edge_type: edge_type, forwards: forwards,
        path: path, line: line
    })
    FROM (
        -- A plain join would hash all the arcs; `IN` hashes only the frontier.
        SELECT *, true, false FROM arcs
        WHERE len(along) > 0 AND source_id IN (SELECT node_id FROM reached WHERE depth < max_depth)
        UNION ALL
        SELECT target_repo, target_id, source_repo, source_id, edge_type, confidence, path, line, false,
               list_contains(at_first::VARCHAR[], edge_type)
        FROM arcs WHERE len(against) > 0 AND target_id IN (SELECT node_id FROM reached WHERE depth < max_depth)
    ) AS steps(near_repo, near_id, far_repo, far_id, edge_type, confidence, path, line, forwards, opens)
    JOIN reached AS front ON near_id = front.node_id AND near_repo = front.repo
    ANTI JOIN recurring.reached AS seen ON far_id = seen.node_id AND far_repo = seen.repo AND opens = seen.opening
    WHERE if(opens, front.opening, list_contains(if(forwards, along, against), edge_type))
    GROUP BY far_repo, far_id, opens
)
SELECT repo, node_id, depth, step.via_repo, step.via_id, step.edge_type, step.forwards, -step.doubt AS confidence,
       step.path || ':' || step.line AS site
FROM (
    SELECT repo, node_id, min(depth) AS depth, arg_min(step, 2 * depth + opening::INTEGER) AS step
    FROM reached GROUP BY repo, node_id, depth = 0
);
COMMENT ON MACRO TABLE walk IS 'Breadth first from a list of {repo, node_id}: along some edge types, against others, and against `at_first` only in an unbroken run from a seed. Each seed comes at depth 0, and each node that a step leads to comes once, with its surest last step.';
