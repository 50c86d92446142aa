-- Which team has how many violations of each rule to mend?
WITH owned AS (SELECT repo, path, unnest(owners) AS team FROM ownership)
SELECT rule, status, team, count(*) AS violation_count, count(DISTINCT (repo, path)) FILTER (path IS NOT NULL) AS file_count
FROM violations LEFT JOIN owned USING (repo, path)
GROUP BY ALL
ORDER BY violation_count DESC, rule, status, team;
