WITH wanted AS (
    SELECT DISTINCT repo, ecosystem, package_key(ecosystem, name) AS key, wanted_version(resolved_version, requirement) AS wanted
    FROM dependencies
),
held AS (SELECT ecosystem, key, list([repo, wanted] ORDER BY repo, wanted) AS held FROM wanted GROUP BY ALL)
SELECT DISTINCT affected.ecosystem, name, versions_key, ranges, versions, held.held
FROM advisory_packages AS affected JOIN held ON held.ecosystem = affected.ecosystem AND key = package_key(affected.ecosystem, name)
ORDER BY affected.ecosystem, name, versions_key
