SELECT repo, path, language, node_hash, owners
FROM ownership JOIN (SELECT repo, path, language, node_hash FROM nodes WHERE kind = 'file') USING (repo, path);
