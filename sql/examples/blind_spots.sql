-- In which files does the graph know least? Trust "nothing calls this" less near them.
SELECT repo, path, count(*) AS unresolved_references, list(DISTINCT reason ORDER BY reason) AS reasons
FROM unresolved
GROUP BY ALL
ORDER BY unresolved_references DESC, repo, path
LIMIT 20;
