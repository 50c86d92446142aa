-- A row if a node is in the file or below the folder that `codelake export --under` names.
SELECT 1 FROM nodes WHERE repo = coalesce($repo, repo) AND starts_with(path || '/', $under || '/') LIMIT 1;
