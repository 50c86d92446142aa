-- One row: the counts for the tabs and the picker, and a page of the packages that the filters keep.
WITH held AS MATERIALIZED (FROM dependencies WHERE origin <> 'local'),
versions AS (
    SELECT ecosystem, name, resolved_version AS version, count(DISTINCT repo) AS repos
    FROM held GROUP BY ecosystem, name, resolved_version, role = 'constraint'
    -- A constraint installs nothing, so it is shown only where nothing else names the package.
    QUALIFY NOT (role = 'constraint') OR bool_and(role = 'constraint') OVER (PARTITION BY ecosystem, name)
),
packages AS MATERIALIZED (
    SELECT ecosystem, name, repos, is_direct, versions, pinned, coalesce(advisories, 0) AS advisories
    FROM (
        SELECT ecosystem, name, list(DISTINCT repo ORDER BY repo) AS repos, bool_or(is_direct) IS TRUE AS is_direct
        FROM held GROUP BY ecosystem, name HAVING $repo = '' OR bool_or(repo = $repo)
    )
    JOIN (
        SELECT ecosystem, name, list(version ORDER BY repos DESC, version) AS versions, count(version) AS pinned
        FROM versions GROUP BY ALL
    ) USING (ecosystem, name)
    LEFT JOIN (
        SELECT ecosystem, name, count(DISTINCT advisory) AS advisories FROM advisory_matches() WHERE $repo IN ('', repo) GROUP BY ALL
    ) USING (ecosystem, name)
),
filtered AS MATERIALIZED (FROM packages WHERE $ecosystem IN ('', ecosystem) AND contains(lower(name), $containing)),
chosen AS (
    SELECT *, row_number() OVER (ORDER BY advisories DESC, len(repos) DESC, pinned DESC, name, ecosystem) AS place
    FROM filtered
    WHERE CASE $subset WHEN 'direct' THEN is_direct WHEN 'drifting' THEN pinned > 1 WHEN 'exposed' THEN advisories > 0 ELSE true END
)
SELECT (SELECT coalesce(histogram(ecosystem), MAP {}) FROM packages) AS ecosystems,
       (
           SELECT {direct: count(*) FILTER (is_direct), drifting: count(*) FILTER (pinned > 1),
                   exposed: count(*) FILTER (advisories > 0), "all": count(*)}
           FROM filtered
       ) AS counts,
       coalesce(list(chosen ORDER BY place) FILTER (place > $offset AND place <= $offset + $limit), []) AS packages
FROM chosen;
