-- A fact counts for each owner that its file had on the day, or else for the team of its repository.
WITH ends AS MATERIALIZED (
    SELECT DISTINCT repo, node_hash, symbol FROM $timeline('nodes') WHERE kind IN ('file', 'team', 'user')
),
owned AS MATERIALIZED (
    SELECT file.repo, file.symbol AS path, owner.symbol AS team, valid_from, coalesce(valid_to, 'infinity') AS valid_to
    FROM (FROM $timeline('edges') WHERE edge_type = 'owned_by')
    JOIN ends AS file ON file.node_hash = source_hash JOIN ends AS owner ON owner.node_hash = target_hash
),
-- Each file's time, cut wherever its owners change.
spans AS (
    SELECT repo, path, since, lead(since, 1, 'infinity') OVER (PARTITION BY repo, path ORDER BY since) AS until
    FROM (SELECT DISTINCT repo, path, unnest(['-infinity', valid_from, valid_to]) AS since FROM owned)
),
teams AS (
    SELECT DISTINCT spans.*, team
    FROM spans LEFT JOIN owned ON owned.repo = spans.repo AND owned.path = spans.path AND valid_from <= since AND since < valid_to
)
SELECT facts.* REPLACE (greatest(valid_from, since) AS valid_from, least(valid_to, until) AS valid_to),
       coalesce(team, ($default_teams::JSON::MAP(VARCHAR, VARCHAR))[facts.repo], $no_team) AS series
FROM facts LEFT JOIN teams USING (repo, path)
