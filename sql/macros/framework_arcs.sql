CREATE OR REPLACE MACRO framework_arcs() AS TABLE
WITH entered AS MATERIALIZED (
    SELECT DISTINCT repo, edge_type = 'renders' AS is_rendered, if(is_rendered, target_id, source_id) AS node_id
    FROM adjacency WHERE edge_type IN ('renders', 'handles_route')
),
frontend AS MATERIALIZED (
    SELECT repo, node_id, kind, path, start_line, end_line FROM nodes
    WHERE repo IN (SELECT repo FROM entered WHERE is_rendered) AND kind IN ('file', 'variable', 'constant')
),
-- The edges of top-level code start from its file, also in `export default connect(Cart)`, whose value is what gets rendered.
filling AS MATERIALIZED (
    SELECT e.repo, filled.node_id AS source_id, target_id, edge_type, confidence, e.path, line
    FROM adjacency AS e
    JOIN frontend AS file ON e.repo = file.repo AND source_id = file.node_id AND file.kind = 'file'
    JOIN frontend AS filled ON e.repo = filled.repo AND e.path = filled.path AND filled.kind <> 'file'
    WHERE edge_type IN ('calls', 'references', 'renders') AND line BETWEEN filled.start_line AND filled.end_line
),
-- The functions and classes that a variable hands to a wrapper.
wrapped AS MATERIALIZED (
    FROM filling ANTI JOIN (SELECT repo, node_id AS target_id FROM frontend) USING (repo, target_id)
    WHERE edge_type = 'references'
),
wholes AS (SELECT repo, node_id AS source_id FROM entered UNION ALL SELECT repo, target_id FROM wrapped)
FROM filling
UNION ALL
SELECT repo, source_id, target_id, 'runs', confidence, path, line
FROM adjacency SEMI JOIN wholes USING (repo, source_id) WHERE edge_type = 'contains'
UNION ALL
-- A page names the component itself, though it shows the wrapper beside it.
SELECT repo, target_id, source_id, 'runs', confidence, path, line
FROM wrapped SEMI JOIN (
    SELECT repo, node_id AS target_id, path FROM nodes SEMI JOIN entered USING (repo, node_id)
    WHERE repo IN (SELECT repo FROM wrapped)
) USING (repo, target_id, path);
COMMENT ON MACRO TABLE framework_arcs IS 'Dependencies that no edge states: a component or route handler `runs` what it holds, and a frontend''s variable uses what fills it.';
