CREATE OR REPLACE MACRO import_doubts() AS TABLE
WITH languages (ecosystem, language) AS (
    VALUES ('pypi', 'python'), ('npm', 'typescript'), ('golang', 'go'), ('cargo', 'rust'), ('maven', 'java'),
           ('nuget', 'csharp'), ('gem', 'ruby'), ('composer', 'php')
),
-- Each folder that has an unread file in or below it, as `a/b/`.
unread AS (
    SELECT DISTINCT repo, ecosystem, unnest(list_transform(range(len(parts)), lambda depth: array_to_string(parts[:depth] || [''], '/'))) AS folder
    FROM (SELECT repo, split(path, '/') AS parts, unnest(may_use) AS language FROM unread_sources()) JOIN languages USING (language)
),
manifests AS (
    -- A requirements file may hold for code outside its folder.
    SELECT DISTINCT repo, ecosystem, path, if(ecosystem = 'pypi' AND NOT suffix(path, '.toml'), '', regexp_replace(path, '[^/]*$', '')) AS folder
    FROM dependencies
),
unmatched AS (SELECT DISTINCT repo, ecosystem FROM external_packages WHERE name IS NULL AND basis = 'guess' AND ecosystem = 'pypi')
SELECT repo, ecosystem, path, CASE
    WHEN unread.repo IS NOT NULL THEN 'unread_source'
    WHEN ecosystem IN ('maven', 'nuget', 'gem', 'composer') THEN 'guessed_names'
    WHEN unmatched.repo IS NOT NULL THEN 'unmatched_import'
END AS doubt
FROM manifests LEFT JOIN unread USING (repo, ecosystem, folder) LEFT JOIN unmatched USING (repo, ecosystem);
COMMENT ON MACRO TABLE import_doubts IS 'For each manifest and lock file, why the code under it may import a package although no import of it is known.';
