SELECT name, count(*) AS places
FROM unresolved SEMI JOIN (
    SELECT node_hash FROM nodes SEMI JOIN (SELECT unnest($seeds, recursive := true)) USING (repo, node_id)
) ON source_hash = node_hash
WHERE edge_type = 'calls' AND reason <> 'external'
GROUP BY name ORDER BY places DESC, name;
