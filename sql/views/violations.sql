CREATE OR REPLACE VIEW violations AS
WITH standing AS MATERIALIZED (FROM rule_status)
SELECT nullif(repo, '_rules') AS repo, rule, 'violated' AS status, path, line, source, target, target_repo, target_path,
       edge_type, message, reason
FROM $visible('violations')
JOIN (SELECT DISTINCT rule, reason FROM standing WHERE violation_count IS NOT NULL) USING (rule)
UNION ALL BY NAME
SELECT repo, rule, status, message, reason FROM standing WHERE message IS NOT NULL;
COMMENT ON VIEW violations IS 'Each place that breaks a rule of codelake.toml. A rule without a whole result has a row that says so, so no rows means that all rules are kept.';
COMMENT ON COLUMN violations.repo IS 'The repository''s name in this lake; null if a rule''s query names none.';
COMMENT ON COLUMN violations.rule IS 'The rule''s name.';
COMMENT ON COLUMN violations.status IS '`violated`; or `pending`, `error` or `capped` for the row of a rule without a whole result.';
COMMENT ON COLUMN violations.path IS 'The file in which the dependency is written.';
COMMENT ON COLUMN violations.line IS 'The first line there that shows it.';
COMMENT ON COLUMN violations.source IS 'The definition or file that depends; in a cycle, the member.';
COMMENT ON COLUMN violations.target IS 'The definition, file, package or external name that it depends on; in a cycle, the next member.';
COMMENT ON COLUMN violations.target_repo IS 'The target''s repository; null for an external name.';
COMMENT ON COLUMN violations.target_path IS 'The target''s file, if it has one.';
COMMENT ON COLUMN violations.edge_type IS 'How it depends, such as `imports`.';
COMMENT ON COLUMN violations.message IS 'What is wrong, as a sentence.';
COMMENT ON COLUMN violations.reason IS 'The reason that the rule gives.';
