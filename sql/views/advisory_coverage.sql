CREATE OR REPLACE VIEW advisory_coverage AS
WITH loaded AS (
    SELECT ecosystem, count(DISTINCT advisory) AS advisories, max(loaded_at) AS loaded_at
    FROM advisory_packages JOIN advisories USING (advisory) GROUP BY ALL
),
held AS (
    SELECT repo, ecosystem, count(DISTINCT name) AS packages,
           count(DISTINCT name) FILTER (resolved_version IS NULL) AS unpinned,
           bool_or(role = 'locked' OR NOT is_direct OR ecosystem = 'golang') IS TRUE AS has_indirect
    FROM dependencies WHERE origin <> 'local' GROUP BY ALL
)
SELECT repo, ecosystem, packages, unpinned, has_indirect, coalesce(advisories, 0) AS advisories, loaded_at
FROM held LEFT JOIN loaded USING (ecosystem);
COMMENT ON VIEW advisory_coverage IS 'What `exposures` could look at, for each repository and ecosystem.';
COMMENT ON COLUMN advisory_coverage.repo IS 'The repository''s name in this lake.';
COMMENT ON COLUMN advisory_coverage.ecosystem IS 'The purl type, such as `npm`.';
COMMENT ON COLUMN advisory_coverage.packages IS 'The packages that its files name.';
COMMENT ON COLUMN advisory_coverage.unpinned IS 'Those of them that some file leaves without a version.';
COMMENT ON COLUMN advisory_coverage.has_indirect IS 'Whether a file lists the packages that its packages need. If not, those are not compared.';
COMMENT ON COLUMN advisory_coverage.advisories IS 'The loaded advisories of the ecosystem. With none, `exposures` can have no rows.';
COMMENT ON COLUMN advisory_coverage.loaded_at IS 'When the last of them was loaded, in UTC.';
