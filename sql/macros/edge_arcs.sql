CREATE OR REPLACE MACRO edge_arcs(repos) AS TABLE
WITH
own_nodes AS NOT MATERIALIZED (FROM nodes WHERE repos IS NULL OR list_contains(repos, repo)),
own_adjacency AS NOT MATERIALIZED (FROM adjacency WHERE repos IS NULL OR list_contains(repos, repo)),
written AS (
    FROM (
        SELECT repo AS source_repo, source_id, repo AS target_repo, target_id, edge_type, confidence, path, line, mark
        FROM own_adjacency
        UNION ALL
        SELECT * EXCLUDE (repo), NULL FROM crossings
    )
    -- A router names each page's component and is part of every page. The page on that line stands for it.
    ANTI JOIN (
        SELECT repo, path AS router, unnest(list(start_line)) AS declared, list(node_id) AS page_ids FROM own_nodes
        WHERE kind = 'page' GROUP BY repo, path HAVING count(*) > 1
    ) ON line = declared AND path = router AND source_repo = repo AND NOT list_contains(page_ids, source_id)
        AND edge_type IN ('references', 'renders', 'calls')
),
-- A server that renders a form does not send it. Only the page that shows the template depends on the form's route.
templates AS MATERIALIZED (SELECT hash(repo, node_id) AS node FROM own_nodes WHERE kind = 'file' AND language IN ('template', 'erb')),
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
       CASE WHEN mark = 'direct' THEN 1
            WHEN mark = 'delegated' AND is_forwards THEN 0
            WHEN used IN (FROM templates) AND hash(source_repo, source_id) NOT IN (FROM templates)
                 AND hash(source_repo, source_id) NOT IN (SELECT hash(repo, node_id) FROM own_nodes WHERE kind = 'page') THEN 1
            ELSE needs END AS needs,
       CASE WHEN mark = 'delegated' AND NOT is_forwards THEN 3
            WHEN hash(source_repo, source_id) IN (FROM templates)
            THEN CASE WHEN edge_type = 'consumes_endpoint' THEN 2 WHEN used IN (FROM templates) THEN 0 ELSE gives END
            ELSE gives END AS gives
FROM written JOIN rules USING (edge_type);
COMMENT ON MACRO TABLE edge_arcs IS 'The `dependency_arcs` that edges state.';
