-- When did A start calling B? Put their qualified names in the first line. No row: never, or since the first day.
WITH pair (source, target) AS (VALUES ('cart.checkout', 'payments.charge'))
SELECT repo, day, commit, path, line
FROM edge_events JOIN pair USING (source, target)
WHERE edge_type = 'calls' AND event = 'added'
QUALIFY row_number() OVER (PARTITION BY repo ORDER BY day, step) = 1
ORDER BY repo;
