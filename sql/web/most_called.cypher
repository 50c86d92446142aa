// Which functions have the most callers?
MATCH (caller)-[:CALLS]->(f:Function|Method {is_test: false})
RETURN f.repo AS repo, f.symbol AS symbol, count(caller) AS callers
ORDER BY callers DESC LIMIT 20
