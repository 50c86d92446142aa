SELECT node_hash, repo, symbol, kind, path, start_line AS line, is_test
FROM nodes
WHERE repo = $repo AND path = $path AND node_id <> $node_id AND (kind = 'file' OR starts_with($symbol, symbol || '.'))
ORDER BY kind <> 'file', length(symbol);
