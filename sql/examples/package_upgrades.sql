-- Which version of each direct dependency did we have, and when? It needs built days: see `codelake backfill`.
SELECT repo, ecosystem, name, resolved_version AS version, min(valid_from) AS since,
       if(bool_or(valid_to IS NULL), NULL, max(valid_to)) AS until
FROM dependencies_history
WHERE is_direct AND role <> 'constraint' AND resolved_version IS NOT NULL
GROUP BY ALL
ORDER BY repo, ecosystem, name, since, version;
