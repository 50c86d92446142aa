-- The symbols that had a name or hash on some day, each with the first and the last built day that have it.
WITH found AS (
    SELECT repo, node_hash, arg_max({symbol: symbol, kind: kind, path: path, line: start_line, is_test: is_test}, valid_from) AS latest,
           max(coalesce(valid_to, 'infinity')) AS valid_to, min(valid_from) AS first_day
    FROM $timeline('nodes')
    WHERE $name IN (node_hash, name, symbol, qualified_name, path || '::' || symbol, repo || '/' || path || '::' || symbol)
    GROUP BY repo, node_hash
)
SELECT repo, node_hash, unnest(any_value(latest)), max(day) AS day, min(first_day) AS first_day
FROM found JOIN snapshots USING (repo)
WHERE day < valid_to
GROUP BY repo, node_hash
ORDER BY day DESC, repo, node_hash
LIMIT 50;
