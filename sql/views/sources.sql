CREATE OR REPLACE VIEW sources AS
-- A damaged record must not hide the other sources.
WITH parsed AS (
    SELECT
        repo,
        from_json(settings, '{
            "location": "VARCHAR", "branch": "VARCHAR", "subfolder": "VARCHAR",
            "team": "VARCHAR", "tags": ["VARCHAR"], "sync": "VARCHAR"
        }') AS own,
        from_json(if(json_valid(current_ref), current_ref, NULL), '{
            "day": "DATE", "commit": "VARCHAR", "published_at": "TIMESTAMP", "planned_at": "TIMESTAMP"
        }') AS built,
        from_json(if(json_valid(failure), failure, NULL), '{
            "failed_at": "TIMESTAMP", "day": "DATE", "cause": "VARCHAR", "is_rebuilt": "BOOLEAN"
        }') AS failed
    FROM $sources
)
SELECT
    repo, own.location, own.branch, own.subfolder, own.team, coalesce(own.tags, []) AS tags, own.sync,
    built.day, built.commit, built.published_at AS last_success,
    failed.cause AS last_error, failed.failed_at AS last_error_at, failed.day AS last_error_day,
    failed.cause IS NOT NULL AND NOT coalesce(
        failed.is_rebuilt
        OR (built.day >= failed.day AND greatest(built.published_at, built.planned_at) > failed.failed_at),
        false
    ) AS is_failing
FROM parsed WHERE $lake_is_here;
COMMENT ON VIEW sources IS 'Each source of codelake.toml, with its last success and its last error. Retired ones are left out.';
COMMENT ON COLUMN sources.repo IS 'The repository''s name in this lake.';
COMMENT ON COLUMN sources.location IS 'Its folder or git URL.';
COMMENT ON COLUMN sources.branch IS 'The branch that it names; null for the default one.';
COMMENT ON COLUMN sources.subfolder IS 'The only folder that is indexed, if it names one.';
COMMENT ON COLUMN sources.team IS 'The team that owns it.';
COMMENT ON COLUMN sources.tags IS 'Its tags.';
COMMENT ON COLUMN sources.sync IS 'The sync that added it, like `github:acme`; null if it was added by hand.';
COMMENT ON COLUMN sources.day IS 'The day of its current build.';
COMMENT ON COLUMN sources.commit IS 'The commit of its current build.';
COMMENT ON COLUMN sources.last_success IS 'When its current build was last published, in UTC.';
COMMENT ON COLUMN sources.last_error IS 'The cause of its last failure, even if that is mended.';
COMMENT ON COLUMN sources.last_error_at IS 'When that failure was, in UTC.';
COMMENT ON COLUMN sources.last_error_day IS 'The day that failed to build.';
COMMENT ON COLUMN sources.is_failing IS 'Whether neither that day nor a later one has been built since.';
