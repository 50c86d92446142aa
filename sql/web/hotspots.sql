-- The functions in a folder or file. Without a commit log, complexity alone ranks them.
SELECT node_hash, symbol, path, line, lines, complexity, commit_count, coalesce(risk, complexity, 0) AS risk
FROM hotspots
WHERE repo = $repo AND ($under = '' OR starts_with(path || '/', $under || '/'))
ORDER BY coalesce(hotspots.risk, complexity, 0) DESC, lines DESC, path, line;
