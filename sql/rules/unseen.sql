-- What may hide a dependency in some repositories: the kind, how many, and an example.
SELECT what, count(*) AS total, min(example) AS example FROM (
    SELECT repo, if(is_outlined, 'source files of the outline tier', 'source files that were not read') AS what, path AS example
    FROM unread_sources()
    UNION ALL
    SELECT repo, 'files with syntax errors', path FROM files WHERE status = 'partial'
    UNION ALL
    SELECT repo, if(edge_type = 'imports', 'unresolved imports', 'other unresolved references'), path || ':' || line
    FROM unresolved WHERE reason NOT IN ('external', 'namespace_only', 'outline')
)
WHERE list_contains($repos, repo)
GROUP BY what ORDER BY what = 'other unresolved references', what;
