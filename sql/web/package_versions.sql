SELECT repo, path, role, requirement, resolved_version AS version, scope, is_direct, count(*) OVER () AS total
FROM (SELECT DISTINCT * FROM dependencies WHERE ecosystem = $ecosystem AND name = $name AND origin <> 'local')
ORDER BY version, repo, role <> 'declared', path, scope
LIMIT $limit;
