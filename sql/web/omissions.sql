SELECT status, regexp_replace(coalesce(reason, status), ' at line \d+$', '') AS reason, count(*) AS files, min(path, 20) AS examples
FROM files WHERE repo = $repo AND status <> 'indexed'
GROUP BY 1, 2
ORDER BY status <> 'failed', files DESC, 2
LIMIT 50;
