SELECT node_hash, qualified_name, signature, doc, d.path, d.start_line, d.end_line
FROM (FROM nodes WHERE repo = $repo AND node_id = $node_id) AS n LEFT JOIN definitions d USING (repo, node_hash)
ORDER BY (d.path, d.start_line) <> (n.path, n.start_line), d.path, d.start_line;
