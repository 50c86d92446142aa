CREATE OR REPLACE MACRO with_names(walked) AS TABLE
WITH placed AS MATERIALIZED (
    SELECT steps.*, symbol, kind, path, start_line AS line, is_test
    FROM (FROM nodes WHERE node_id IN (SELECT node_id FROM query_table(walked)))
    JOIN query_table(walked) AS steps USING (repo, node_id)
)
SELECT depth, repo, symbol, kind, path, line, edge_type, via, confidence, site, is_test, node_id
FROM placed
LEFT JOIN (SELECT DISTINCT repo AS via_repo, node_id AS via_id, symbol AS via FROM placed) USING (via_repo, via_id)
ORDER BY depth, is_test, repo, node_id;
COMMENT ON MACRO TABLE with_names IS 'The rows of a `walk`, given as the name of a table or CTE, with each node''s symbol and place.';
