CREATE OR REPLACE MACRO wanted_version(resolved_version, requirement) AS
coalesce(resolved_version, '?' || coalesce(requirement, ''));
COMMENT ON MACRO wanted_version IS 'The value of `advisory_comparisons.wanted` for a row of `dependencies`.';
