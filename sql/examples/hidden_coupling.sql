-- Which files change together although no edge joins them? They may share a format, a protocol or copied code.
SELECT repo, path, other_path, shared_commits, share
FROM co_changes
WHERE NOT has_edge AND shared_commits >= 3 AND share >= 0.5
QUALIFY row_number() OVER (PARTITION BY repo, least(path, other_path), greatest(path, other_path) ORDER BY share DESC, path) = 1
ORDER BY shared_commits DESC, repo, path, other_path
LIMIT 20;
