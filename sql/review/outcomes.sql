-- What became of each reference in some files: a target, or the reason why it has none.
WITH wanted AS (SELECT unnest($files, recursive := true))
SELECT written.repo, written.path, written.line, col, edge_type, provenance, NULL AS reason, symbol AS target,
       node_hash, kind = 'external' AS is_external
FROM (FROM sites SEMI JOIN wanted USING (repo, path)) AS written
JOIN edges USING (repo, edge_hash) JOIN nodes ON node_hash = if(edge_type = 'decorates', source_hash, target_hash)
UNION ALL
SELECT repo, path, line, col, edge_type, NULL, reason, name, NULL, reason = 'external'
FROM unresolved SEMI JOIN wanted USING (repo, path)
WHERE reason <> 'not_in_provider'  -- its edge to the external node is above
ORDER BY ALL;
