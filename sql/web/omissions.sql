SELECT status, coalesce(reason, status) AS reason, count(*) AS files, min(path, 20) AS examples
FROM files WHERE repo = $repo AND status <> 'indexed'
GROUP BY 1, 2
ORDER BY status <> 'failed', files DESC, reason
LIMIT 50;
