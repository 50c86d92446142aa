-- One fact for each place that calls one of the `$targets`. Its node is the caller.
WITH calling AS MATERIALIZED (
    SELECT DISTINCT edge_hash, source_hash FROM $timeline('edges')
    WHERE edge_type = 'calls' AND target_hash IN (SELECT unnest(string_split($targets, ' ')))
),
callers AS (
    SELECT node_hash, any_value(symbol) AS name, any_value(language) AS language FROM $timeline('nodes')
    WHERE node_hash IN (SELECT source_hash FROM calling) GROUP BY ALL
),
-- Several edges may share a site. Each counts only for the days that the earlier ones leave.
placed AS (
    SELECT repo, path, line, source_hash AS node_hash, valid_to, greatest(valid_from, max(coalesce(valid_to, 'infinity')) OVER (
        PARTITION BY repo, path, line, col ORDER BY valid_from, edge_hash ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
    )) AS valid_from
    FROM $timeline('sites') JOIN calling USING (edge_hash)
)
SELECT repo, path, language, line, name, node_hash, 1 AS amount, NULL::INTEGER AS weight, valid_from, valid_to
FROM placed JOIN callers USING (node_hash)
