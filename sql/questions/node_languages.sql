SELECT DISTINCT repo, program_of(language) AS language FROM nodes SEMI JOIN (SELECT unnest($seeds, recursive := true)) USING (repo, node_id) ORDER BY ALL;
