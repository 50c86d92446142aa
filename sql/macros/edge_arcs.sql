CREATE OR REPLACE MACRO edge_arcs() AS TABLE
WITH written AS (
    FROM (
        SELECT repo AS source_repo, source_id, repo AS target_repo, target_id, edge_type, confidence, path, line, mark
        FROM adjacency
        UNION ALL
        SELECT * EXCLUDE (repo), NULL FROM crossings
    )
    -- A router names each page's component and is part of every page. The page on that line stands for it.
    ANTI JOIN (
        SELECT repo, path AS router, unnest(list(start_line)) AS declared, list(node_id) AS page_ids FROM nodes
        WHERE kind = 'page' GROUP BY repo, path HAVING count(*) > 1
    ) ON line = declared AND path = router AND source_repo = repo AND NOT list_contains(page_ids, source_id)
        AND edge_type IN ('references', 'renders', 'calls')
),
-- For each edge type: whether a change goes from its source to its target, and from which state to which. `dependents` explains them.
rules (edge_type, is_forwards, needs, gives) AS (
    SELECT unnest([
        'calls', 'references', 'accesses_field', 'renders', 'imports', 'consumes_endpoint', 'consumes_rpc', 'subscribes',
        'depends_on', 'reads_env', 'gated_by_flag', 'executes_process'
    ]), false, 2, 1
    UNION ALL SELECT unnest(['handles_route', 'implements_rpc']), true, 2, 1
    UNION ALL SELECT unnest(['decorates', 'publishes']), true, 1, 1
    UNION ALL SELECT unnest(['extends', 'implements']), false, 1, 0
    UNION ALL SELECT unnest(['type_hint_of', 'throws']), false, 0, 1
    UNION ALL VALUES ('runs', false, 1, 1), ('overrides', true, 2, 2), ('overrides', false, 0, 0)
)
SELECT if(is_forwards, hash(source_repo, source_id), hash(target_repo, target_id)) AS used,
       if(is_forwards, target_repo, source_repo) AS repo, if(is_forwards, target_id, source_id) AS node_id,
       edge_type, confidence, path, line,
       CASE mark WHEN 'direct' THEN 1 WHEN 'delegated' THEN if(is_forwards, 0, needs) ELSE needs END AS needs,
       if(mark = 'delegated' AND NOT is_forwards, 3, gives) AS gives
FROM written JOIN rules USING (edge_type);
COMMENT ON MACRO TABLE edge_arcs IS 'The `dependency_arcs` that edges state.';
