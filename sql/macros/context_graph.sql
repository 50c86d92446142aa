CREATE OR REPLACE MACRO context_graph(task, max_rows := 20) AS TABLE
WITH anchors AS MATERIALIZED (SELECT *, row_number() OVER () AS place FROM context(task, max_rows := max_rows)),
among AS (
    SELECT source_hash AS node_hash,
           list({'edge_type': edge_type, 'target': t.symbol, 'path': t.path} ORDER BY t.place, edge_type) AS related
    FROM edges SEMI JOIN anchors s ON s.node_hash = source_hash JOIN anchors t ON t.node_hash = target_hash
    WHERE edge_type NOT IN ('member_of', 'co_tested_with') GROUP BY source_hash
)
SELECT repo, symbol, kind, path, line, score, coalesce(related, []) AS edges
FROM anchors LEFT JOIN among USING (node_hash) ORDER BY place;
COMMENT ON MACRO TABLE context_graph IS 'The rows of `context`, each with its edges to the others.';
