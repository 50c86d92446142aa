-- Why an import may be unseen, in the repositories that have the package.
SELECT repo, doubt FROM dependency_usage WHERE ecosystem = $ecosystem AND name = $name AND doubt IS NOT NULL
UNION
SELECT repo, doubt FROM import_doubts() SEMI JOIN (FROM dependencies WHERE name = $name) USING (repo, ecosystem, path)
WHERE ecosystem = $ecosystem AND doubt IS NOT NULL
ORDER BY ALL;
