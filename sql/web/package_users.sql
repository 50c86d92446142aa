-- Each symbol that uses the package, at its first use.
SELECT repo, path, used_by AS symbol, user_hash AS node_hash, is_test, min(line) AS line,
       list(DISTINCT package_uses.symbol ORDER BY package_uses.symbol)[:5] AS names, count(*) OVER () AS total
FROM package_uses
WHERE ecosystem = $ecosystem AND name = $name AND contains(lower(concat_ws(' ', repo, path, used_by, package_uses.symbol)), $containing)
GROUP BY repo, path, used_by, user_hash, is_test
ORDER BY is_test, repo, path, min(line), used_by
LIMIT $limit OFFSET $offset;
