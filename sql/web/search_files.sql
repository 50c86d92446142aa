-- A file in a pruned folder has no row of its own, so the folder's is given.
SELECT repo, path, status, reason, language, size, lines
FROM files
WHERE status <> 'indexed' AND (
    contains(lower(repo || '/' || path), $text) AND (contains($text, '/') OR contains(lower(path), $text))
    OR ends_with(path, '/') AND (starts_with($text, lower(path)) OR starts_with($text, lower(repo || '/' || path)))
)
ORDER BY NOT ends_with('/' || lower(repo || '/' || path), '/' || $text), len(string_split(path, '/')), repo, path
LIMIT $limit;
