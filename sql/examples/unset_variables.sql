-- Which environment variables does code read that nothing in its repository sets? Tests count on neither side.
WITH uses AS (
    SELECT edges.repo, target_hash, edge_type, edges.path
    FROM edges
    JOIN nodes AS actor ON actor.node_hash = source_hash
    WHERE edge_type IN ('reads_env', 'configures') AND NOT actor.is_test
)
SELECT uses.repo, variable.symbol AS variable, list(DISTINCT uses.path ORDER BY uses.path) AS read_in
FROM uses
JOIN nodes AS variable ON variable.node_hash = target_hash
GROUP BY ALL
HAVING bool_and(edge_type = 'reads_env')
ORDER BY ALL;
