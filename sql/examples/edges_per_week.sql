-- How many edges did each week end with, and how many came and went in it?
WITH sizes AS (
    SELECT repo, date_trunc('week', day)::DATE AS week, arg_max(edge_count, day) AS edges
    FROM snapshots WHERE day IS NOT NULL GROUP BY ALL
),
changes AS (SELECT repo, date_trunc('week', day)::DATE AS week, event FROM edge_events)
SELECT repo, week, edges, count(*) FILTER (event = 'added') AS added, count(*) FILTER (event = 'removed') AS removed
FROM sizes LEFT JOIN changes USING (repo, week)
GROUP BY ALL
ORDER BY repo, week;
