CREATE OR REPLACE VIEW dependency_usage AS
WITH imports AS (
    SELECT repo, ecosystem, name, manifest, count(DISTINCT path) AS using_files, count(DISTINCT path) FILTER (is_test) AS test_files
    FROM (SELECT repo, ecosystem, name, path, is_test, unnest(manifests) AS manifest FROM package_uses) GROUP BY ALL
),
declared AS (
    SELECT DISTINCT repo, path, ecosystem, name, scope, resolved_version AS version,
           -- A package of types is used through the package that it describes.
           if(ecosystem = 'npm' AND prefix(name, '@types/'), regexp_replace(name[8:], '^(.+?)__', '@\1/'), name) AS described
    FROM dependencies
    -- An import of what the repository itself provides leads to its own files.
    ANTI JOIN (SELECT repo, replace(name, '_', '-') AS own FROM exports WHERE module IS NULL) AS provided
      ON provided.repo = dependencies.repo AND own = replace(name, '_', '-') AND ecosystem IN ('npm', 'pypi', 'golang', 'cargo')
    WHERE role = 'declared' AND is_direct IS NOT FALSE AND origin <> 'local'
),
counted AS (
    SELECT declared.*, coalesce(using_files, 0) AS using_files, coalesce(test_files, 0) AS test_files
    FROM (SELECT *, unnest([name, described]) AS sought FROM declared) AS declared
    LEFT JOIN imports ON imports.repo = declared.repo AND imports.ecosystem = declared.ecosystem AND imports.name = sought AND manifest = path
)
SELECT repo, path, ecosystem, name, scope, version, max(using_files) AS using_files, max(test_files) AS test_files,
       CASE WHEN max(using_files) > 0 THEN true WHEN min(reason) IS NULL THEN false END AS is_imported,
       if(max(using_files) = 0, min(reason), NULL) AS doubt
FROM (
    -- An optional crate is often named only inside `cfg_attr`, which gives no edges.
    SELECT counted.*, coalesce(doubt, if(ecosystem = 'cargo' AND scope = 'optional', 'conditional_code', NULL)) AS reason
    FROM counted JOIN import_doubts() USING (repo, ecosystem, path)
)
GROUP BY repo, path, ecosystem, name, scope, version;
COMMENT ON VIEW dependency_usage IS 'Each package from outside the repository that a manifest declares, and whether the code under that manifest imports it.';
COMMENT ON COLUMN dependency_usage.repo IS 'The repository''s name in this lake.';
COMMENT ON COLUMN dependency_usage.path IS 'The manifest.';
COMMENT ON COLUMN dependency_usage.ecosystem IS 'The purl type, such as `npm`.';
COMMENT ON COLUMN dependency_usage.name IS 'The package.';
COMMENT ON COLUMN dependency_usage.scope IS '`runtime`, `optional`, `peer`, `dev` or `build`.';
COMMENT ON COLUMN dependency_usage.version IS 'The version that gets installed, if it is pinned.';
COMMENT ON COLUMN dependency_usage.using_files IS 'The files that use it.';
COMMENT ON COLUMN dependency_usage.test_files IS 'Those of them in which test code does.';
COMMENT ON COLUMN dependency_usage.is_imported IS 'Null if no use is known, and there is a `doubt`. A tool, driver or plug-in may be needed without an import.';
COMMENT ON COLUMN dependency_usage.doubt IS 'Why a use may be unseen: `unread_source`, `guessed_names`, `unmatched_import` or `conditional_code`.';
