SELECT DISTINCT ecosystem, name, wanted_version(resolved_version, requirement) AS wanted
FROM (FROM dependencies UNION ALL BY NAME FROM dependencies_history)
ORDER BY ALL
