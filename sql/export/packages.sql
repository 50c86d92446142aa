-- The packages of an SBOM, each with every file that names it.
WITH chosen AS (
    SELECT *, regexp_replace(path, '[^/]*$', '') AS folder
    FROM dependencies
    WHERE repo = $repo AND role <> 'constraint' AND origin <> 'local'
      AND ($under::VARCHAR IS NULL OR starts_with(path || '/', $under || '/'))
      AND ($with_dev OR scope IS DISTINCT FROM 'dev')
)
SELECT ecosystem, name, resolved_version, path, is_direct, scope
FROM chosen
-- A lock file may pin several versions for one declaration. Those then stand for it.
WHERE resolved_version IS NOT NULL OR NOT EXISTS (
    FROM chosen AS locked
    WHERE locked.role = 'locked' AND locked.is_direct AND locked.version IS NOT NULL
      AND (locked.ecosystem, locked.name, locked.folder) = (chosen.ecosystem, chosen.name, chosen.folder)
)
ORDER BY ALL;
