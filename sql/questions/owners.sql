WITH touched AS (
    SELECT repo, node_hash, nodes.path FROM nodes SEMI JOIN (SELECT unnest($files, recursive := true)) USING (repo, path)
    WHERE kind = 'file'
),
owned AS (
    SELECT touched.repo, touched.path, target_hash AS node_hash, edges.path || ':' || line AS site
    FROM edges JOIN touched ON source_hash = node_hash WHERE edge_type = 'owned_by'
)
SELECT owned.repo, owned.path AS file, symbol, kind, site FROM owned JOIN nodes USING (node_hash) ORDER BY ALL;
