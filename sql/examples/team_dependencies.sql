-- Which team's code calls which other team's?
WITH owned AS (SELECT repo, path, unnest(owners) AS team FROM ownership)
-- In WHERE, the inequality would be a join condition, by which DuckDB may pair all files before it looks at the calls.
SELECT client.team, provider.team AS depends_on, count(*) FILTER (client.team <> provider.team) AS call_count
FROM calls
JOIN owned AS client ON (client.repo, client.path) = (calls.repo, calls.path)
JOIN owned AS provider ON (provider.repo, provider.path) = (callee_repo, callee_path)
WHERE NOT is_test
GROUP BY ALL
HAVING call_count > 0
ORDER BY call_count DESC, client.team, depends_on;
