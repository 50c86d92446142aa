CREATE OR REPLACE MACRO walk(seeds, followed, forwards, max_depth, min_confidence) AS TABLE
WITH RECURSIVE starts AS MATERIALIZED (
    SELECT DISTINCT seed.repo::VARCHAR AS repo, seed.node_id::INTEGER AS node_id FROM (SELECT unnest(seeds) AS seed)
),
-- Read once: within a recursion, no filter is pushed into a scan.
arcs (near_repo, near_id, far_repo, far_id) AS MATERIALIZED (
    SELECT if(forwards, source_repo, target_repo), if(forwards, source_id, target_id),
           if(forwards, target_repo, source_repo), if(forwards, target_id, source_id), confidence, path, line
    FROM (
        SELECT repo AS source_repo, source_id, repo AS target_repo, target_id, edge_type, confidence, path, line
        FROM adjacency
        -- One step backwards needs only the rows of the seeds, and the table is sorted by target.
        WHERE max_depth > 1 OR forwards OR target_id IN (SELECT node_id FROM starts)
        UNION ALL
        SELECT * EXCLUDE (repo) FROM crossings
    )
    WHERE edge_type = followed AND confidence >= min_confidence
),
reached(repo, node_id, is_seed, depth, step) USING KEY (repo, node_id, is_seed) AS (
    SELECT repo, node_id, true, 0, NULL::STRUCT(doubt DOUBLE, via_repo VARCHAR, via_id INTEGER, path VARCHAR, line INTEGER)
    FROM starts
    -- DuckDB 1.4 refuses UNION ALL here. No key comes twice, so the two mean the same.
    UNION
    SELECT far_repo, far_id, false, min(depth) + 1,
           min({doubt: -confidence, via_repo: near_repo, via_id: near_id, path: path, line: line})
    -- A plain join would hash all the arcs; `IN` hashes only the frontier.
    FROM (FROM arcs WHERE near_id IN (SELECT node_id FROM reached WHERE depth < max_depth))
    JOIN reached AS front ON near_id = front.node_id AND near_repo = front.repo
    ANTI JOIN recurring.reached AS seen ON far_id = seen.node_id AND far_repo = seen.repo AND NOT seen.is_seed
    GROUP BY far_repo, far_id
)
SELECT repo, node_id, depth, step.via_repo, step.via_id, if(is_seed, NULL, followed) AS edge_type, -step.doubt AS confidence,
       step.path || ':' || step.line AS site
FROM reached;
COMMENT ON MACRO TABLE walk IS 'Breadth first from a list of {repo, node_id}, along or against the edges of one type. Each seed comes at depth 0, and each node that a step leads to comes once, with its surest last step.';
