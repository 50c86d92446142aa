CREATE OR REPLACE VIEW hotspots AS
WITH fan_in AS (
    SELECT target_hash AS node_hash, count(DISTINCT source_hash) AS caller_count
    FROM calls WHERE NOT is_test AND source_hash <> target_hash GROUP BY ALL
),
versions AS (
    SELECT node_hash, body_hash <> lag(body_hash) OVER (PARTITION BY node_hash ORDER BY valid_from) AS is_edit
    FROM $timeline('nodes') WHERE kind IN ('function', 'method', 'constructor') AND NOT is_test
),
churn AS (SELECT node_hash, count(*) FILTER (is_edit) AS changed_days FROM versions GROUP BY ALL),
logged AS (SELECT DISTINCT repo, 0 AS at_least FROM commits),
by_file AS (
    SELECT repo, path, count(DISTINCT "commit") AS commit_count, sum(added + removed)::BIGINT AS changed_lines
    FROM file_changes GROUP BY ALL
)
SELECT repo, symbol, kind, path, start_line AS line, end_line - start_line + 1 AS lines,
       coalesce(fan_in.caller_count, 0) AS caller_count, coalesce(churn.changed_days, 0) AS changed_days,
       (1 + coalesce(fan_in.caller_count, 0)) * (1 + coalesce(churn.changed_days, 0)) AS score, node_hash,
       complexity, coalesce(by_file.commit_count, at_least) AS commit_count,
       coalesce(by_file.changed_lines, at_least) AS changed_lines,
       complexity * coalesce(by_file.commit_count, at_least) AS risk
FROM nodes LEFT JOIN fan_in USING (node_hash) LEFT JOIN churn USING (node_hash)
LEFT JOIN logged USING (repo) LEFT JOIN by_file USING (repo, path)
WHERE kind IN ('function', 'method', 'constructor') AND NOT is_test;
COMMENT ON VIEW hotspots IS 'Functions and methods outside tests, ranked in two ways: `risk` crosses complexity with git''s churn, and `score` callers with built days of change.';
COMMENT ON COLUMN hotspots.repo IS 'The repository''s name in this lake.';
COMMENT ON COLUMN hotspots.symbol IS 'The dotted nesting inside its file.';
COMMENT ON COLUMN hotspots.kind IS 'Its kind, such as `function`.';
COMMENT ON COLUMN hotspots.path IS 'The file that defines it.';
COMMENT ON COLUMN hotspots.line IS 'Its first line.';
COMMENT ON COLUMN hotspots.lines IS 'Its length in lines.';
COMMENT ON COLUMN hotspots.caller_count IS 'The other symbols that call it, outside tests.';
COMMENT ON COLUMN hotspots.changed_days IS 'The built days on which its source text differs from the day before; 0 without history.';
COMMENT ON COLUMN hotspots.score IS '(1 + `caller_count`) times (1 + `changed_days`).';
COMMENT ON COLUMN hotspots.node_hash IS 'Its node.';
COMMENT ON COLUMN hotspots.complexity IS 'Its cyclomatic complexity.';
COMMENT ON COLUMN hotspots.commit_count IS 'The commits that changed its file, under any name; null without a commit log.';
COMMENT ON COLUMN hotspots.changed_lines IS 'The lines that those commits added to the file and removed from it.';
COMMENT ON COLUMN hotspots.risk IS '`complexity` times `commit_count`.';
