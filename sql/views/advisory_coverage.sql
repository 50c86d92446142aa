CREATE OR REPLACE VIEW advisory_coverage AS
WITH loaded AS (
    SELECT ecosystem, count(DISTINCT advisory) AS advisories, max(loaded_at) AS loaded_at
    FROM advisory_packages JOIN advisories USING (advisory) GROUP BY ALL
),
outside AS (FROM dependencies WHERE origin <> 'local'),
held AS (
    SELECT repo, ecosystem, count(DISTINCT name) AS packages, count(DISTINCT name) FILTER (resolved_version IS NULL) AS unpinned
    FROM outside GROUP BY ALL
),
-- A manifest is covered if a lock file in or above its folder has one of its packages. From Go 1.17 on, `go.mod` lists all itself.
covered AS (
    SELECT manifest.repo, manifest.path
    FROM (FROM outside WHERE role = 'declared') AS manifest
    JOIN (FROM outside WHERE role = 'locked') AS locked USING (repo, ecosystem, name)
    WHERE prefix(manifest.path, regexp_replace(locked.path, '[^/]*$', ''))
    UNION
    SELECT repo, path FROM outside
    WHERE ecosystem = 'golang' AND name = 'stdlib' AND try_cast(regexp_extract(requirement, '^>=1\.(\d+)', 1) AS INTEGER) >= 17
),
unlocked AS (
    SELECT repo, ecosystem, list(DISTINCT path ORDER BY path) AS paths
    FROM outside ANTI JOIN covered USING (repo, path) WHERE role = 'declared' AND scope IS DISTINCT FROM 'build' GROUP BY ALL
)
SELECT repo, ecosystem, packages, unpinned, coalesce(paths, []) AS unlocked_manifests, coalesce(advisories, 0) AS advisories, loaded_at
FROM held LEFT JOIN loaded USING (ecosystem) LEFT JOIN unlocked USING (repo, ecosystem);
COMMENT ON VIEW advisory_coverage IS 'What `exposures` could look at, for each repository and ecosystem.';
COMMENT ON COLUMN advisory_coverage.repo IS 'The repository''s name in this lake.';
COMMENT ON COLUMN advisory_coverage.ecosystem IS 'The purl type, such as `npm`.';
COMMENT ON COLUMN advisory_coverage.packages IS 'The packages that its files name.';
COMMENT ON COLUMN advisory_coverage.unpinned IS 'Those of them that some file leaves without a version.';
COMMENT ON COLUMN advisory_coverage.unlocked_manifests IS 'The manifests for which no file lists the packages that their packages need. Those are not compared.';
COMMENT ON COLUMN advisory_coverage.advisories IS 'The loaded advisories of the ecosystem. With none, `exposures` can have no rows.';
COMMENT ON COLUMN advisory_coverage.loaded_at IS 'When the last of them was loaded, in UTC.';
