WITH covered AS (FROM advisory_coverage WHERE $repo IS NULL OR repo = $repo),
own_files AS (FROM files WHERE $repo IS NULL OR repo = $repo)
SELECT DISTINCT 'no_advisories' AS kind, ecosystem AS place FROM covered WHERE advisories = 0
UNION ALL
SELECT 'no_lock', repo || ' (' || ecosystem || ')' FROM covered WHERE advisories > 0 AND NOT has_indirect
UNION ALL
SELECT 'unread', repo || '/' || path FROM own_files WHERE status IN ('failed', 'partial') OR prefix(reason, 'oversized')
UNION ALL
SELECT DISTINCT 'no_packages', repo FROM own_files ANTI JOIN covered USING (repo)
ORDER BY ALL
