WITH covered AS (FROM advisory_coverage WHERE $repo IS NULL OR repo = $repo),
own_files AS (FROM files WHERE $repo IS NULL OR repo = $repo)
SELECT DISTINCT 'no_advisories' AS kind, ecosystem AS place FROM covered WHERE advisories = 0
UNION ALL
SELECT 'no_lock', repo || '/' || unnest(unlocked_manifests) FROM covered WHERE advisories > 0
UNION ALL
SELECT 'other_kind', repo || '/' || path FROM own_files
WHERE regexp_matches(path, '(?i)(^|/)(build\.sbt|ivy\.xml|project\.clj|deps\.edn|(conda|environment)[^/]*\.ya?ml|pixi\.(toml|lock)|paket\.(dependencies|lock)|bun\.lockb|deno\.lock|gopkg\.lock|maven_install\.json)$')
UNION ALL
SELECT 'unread', repo || '/' || path FROM own_files WHERE status IN ('failed', 'partial') OR prefix(reason, 'oversized')
UNION ALL
SELECT DISTINCT 'no_packages', repo FROM own_files ANTI JOIN covered USING (repo)
ORDER BY ALL
