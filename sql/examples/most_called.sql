-- Which of our own definitions have the most callers?
SELECT target.repo, target.symbol, target.path, count(*) AS callers
FROM edges
JOIN nodes AS target ON target.node_hash = edges.target_hash
WHERE edge_type = 'calls' AND target.kind <> 'external' AND NOT target.is_test
GROUP BY ALL
ORDER BY callers DESC, target.symbol
LIMIT 10;
