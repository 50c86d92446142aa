-- Which packages do our repositories ask for at different versions?
WITH pinned AS (
    SELECT ecosystem, name, resolved_version AS version, list(DISTINCT repo ORDER BY repo) AS repos
    FROM dependencies WHERE is_direct AND role <> 'constraint' AND resolved_version IS NOT NULL GROUP BY ALL
)
SELECT ecosystem, name, count(*) OVER (PARTITION BY ecosystem, name) AS versions, version, repos
FROM pinned
QUALIFY versions > 1
ORDER BY versions DESC, ecosystem, name, version;
