SELECT repo, node_id, node_hash FROM nodes SEMI JOIN (SELECT unnest($seeds, recursive := true)) USING (repo, node_id);
