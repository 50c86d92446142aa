-- The files that an SBOM covers, and whether one that should have been read was not, or only in part.
SELECT path, status IN ('failed', 'partial') OR prefix(reason, 'oversized') AS is_incomplete
FROM files
WHERE repo = $repo AND ($under::VARCHAR IS NULL OR starts_with(path || '/', $under || '/'))
ORDER BY path;
