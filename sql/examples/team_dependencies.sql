-- Which team's code calls which other team's?
WITH owned AS (SELECT repo, path, unnest(owners) AS team FROM ownership)
SELECT client.team, provider.team AS depends_on, count(*) AS call_count
FROM calls
JOIN owned AS client ON (client.repo, client.path) = (calls.repo, calls.path)
JOIN owned AS provider ON (provider.repo, provider.path) = (callee_repo, callee_path)
WHERE client.team <> provider.team AND NOT is_test
GROUP BY ALL
ORDER BY call_count DESC, client.team, depends_on;
