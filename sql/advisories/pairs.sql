WITH held AS (
    SELECT ecosystem, package_key(ecosystem, name) AS key, list_sort(list_distinct(list(wanted_version(resolved_version, requirement)))) AS wanted
    FROM (FROM dependencies UNION ALL BY NAME FROM dependencies_history) GROUP BY ALL
)
SELECT DISTINCT affected.ecosystem, name, versions_key, ranges, versions, wanted
FROM advisory_packages AS affected JOIN held ON held.ecosystem = affected.ecosystem AND key = package_key(affected.ecosystem, name)
ORDER BY affected.ecosystem, name, versions_key
