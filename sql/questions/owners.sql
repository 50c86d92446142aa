WITH rules AS MATERIALIZED (
    SELECT repo, source_id, target_id, path || ':' || line AS site FROM adjacency WHERE edge_type = 'owned_by'
),
ends AS MATERIALIZED (
    SELECT repo, node_id, symbol, kind, path FROM nodes WHERE node_id IN (SELECT unnest([source_id, target_id]) FROM rules)
)
SELECT rules.repo, file.path AS file, owner.symbol, owner.kind, site
FROM (FROM ends SEMI JOIN (SELECT unnest($owned, recursive := true)) USING (repo, path)) AS file
JOIN rules ON rules.repo = file.repo AND source_id = file.node_id
-- With an inner join, DuckDB may first pair the files and the owners by `repo` alone.
LEFT JOIN ends AS owner ON rules.repo = owner.repo AND target_id = owner.node_id
ORDER BY ALL;
