SELECT repo, path, status, reason, language, size, lines,
       (SELECT min(node_hash) FROM nodes WHERE repo = $repo AND path = $path AND kind = 'file') AS node_hash
FROM files WHERE repo = $repo AND path = $path;
