-- A row if a node stands in the file or below the folder that `codelake export --under` names.
SELECT 1 FROM nodes WHERE repo = coalesce($repo, repo) AND starts_with(path || '/', $under || '/') LIMIT 1;
