-- Which definitions were added in a month, and were still there at its end? Put its first day in the first line.
WITH month (first_day) AS (VALUES (DATE '2024-02-01')),
bounds AS (SELECT first_day - 1 AS eve, last_day(first_day) AS last_day FROM month),
definitions AS (
    SELECT repo, node_hash, kind, qualified_name, path, start_line, valid_from, coalesce(valid_to, 'infinity') AS valid_to
    FROM nodes_history WHERE kind IN ('class', 'interface', 'struct', 'function', 'method') AND NOT is_test
),
-- Without a build from before the month, everything would look new.
known AS (SELECT repo FROM snapshots, bounds WHERE day <= eve)
SELECT repo, min(valid_from) AS added_on, kind, qualified_name,
       arg_max(path, valid_from) AS path, arg_max(start_line, valid_from) AS line
FROM definitions SEMI JOIN known USING (repo), bounds
WHERE valid_from <= last_day AND valid_to > eve
GROUP BY repo, node_hash, kind, qualified_name
HAVING bool_and(valid_from > eve) AND bool_or(valid_to > last_day)
ORDER BY repo, added_on, path, line;
