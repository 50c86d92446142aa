SELECT repo, path, line, name, node_hash, weight, count(*) OVER () AS total
FROM split
WHERE series = $series AND amount > 0 AND valid_from <= $day::DATE AND $day::DATE < coalesce(valid_to, 'infinity')
ORDER BY weight DESC, repo, path, line, name
LIMIT $limit OFFSET $offset;
