SELECT node_hash, node_id, repo, symbol, qualified_name, kind, language, path, start_line AS line, end_line, is_test,
       signature, doc
FROM nodes WHERE node_hash = $node_hash;
