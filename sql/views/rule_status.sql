CREATE OR REPLACE VIEW rule_status AS
WITH given AS (FROM $rules),
declared AS (
    SELECT unnest(settings.rules, max_depth := 2) FROM given
    -- Stands for the rules that the file may hold, and that are not known.
    UNION ALL BY NAME
    SELECT NULL::VARCHAR AS rule FROM given WHERE unreadable IS NOT NULL OR is_edited AND len(settings.rules) = 0
),
applied AS (
    SELECT rule, reason, inputs, unreadable, is_edited,
           unnest(coalesce(list_distinct(repos), if(len(settings.repos) > 0, settings.repos, [NULL]))) AS repo
    FROM declared, given
),
counted AS (SELECT repo, rule, count(*) AS found FROM $visible('violations') GROUP BY repo, rule),
judged AS (
    SELECT applied.repo, applied.rule, reason, list_contains(stored.capped, applied.repo) AS is_capped,
           coalesce(own.found, 0) + coalesce(unplaced.found, 0) AS found,
           CASE
               WHEN is_edited THEN 'codelake.toml was edited after catalog.sql was read or written: run `codelake check`'
               WHEN unreadable IS NULL AND stored.rule IS NULL THEN 'not evaluated on these builds: run `codelake check`'
           END AS pending,
           coalesce(unreadable, stored.error) AS error
    FROM applied
    LEFT JOIN $visible('rule_status') AS stored ON (stored.rule, stored.inputs) = (applied.rule, applied.inputs)
    LEFT JOIN counted AS own ON (own.repo, own.rule) = (applied.repo, applied.rule)
    LEFT JOIN counted AS unplaced ON (unplaced.repo, unplaced.rule) = ('_rules', applied.rule)
)
SELECT repo, rule,
       CASE
           WHEN pending IS NOT NULL THEN 'pending' WHEN error IS NOT NULL THEN 'error'
           WHEN is_capped THEN 'capped' WHEN found > 0 THEN 'violated' ELSE 'kept'
       END AS status,
       if(coalesce(pending, error) IS NULL, found, NULL) AS violation_count,
       coalesce(pending, error, if(is_capped, 'more violations were found than are stored', NULL)) AS message,
       reason
FROM judged WHERE $lake_is_here;
COMMENT ON VIEW rule_status IS 'Each rule of codelake.toml in each repository that it applies to, and how it stands on the current builds.';
COMMENT ON COLUMN rule_status.repo IS 'The repository''s name in this lake.';
COMMENT ON COLUMN rule_status.rule IS 'The rule''s name; null if codelake.toml may have rules that are not known.';
COMMENT ON COLUMN rule_status.status IS '`kept`, `violated`, `capped` (only some violations are stored), `error`, or `pending` (not evaluated yet).';
COMMENT ON COLUMN rule_status.violation_count IS 'Its stored violations here, and those that name no repository; null if it has no result.';
COMMENT ON COLUMN rule_status.message IS 'Why it has no result, or no whole one.';
COMMENT ON COLUMN rule_status.reason IS 'The reason that the rule gives.';
