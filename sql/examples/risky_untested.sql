-- Where would a new test help most? These are called or changed the most, and no test reaches them.
SELECT hotspots.repo, hotspots.symbol, hotspots.path, caller_count, changed_days
FROM hotspots SEMI JOIN (FROM untested_symbols WHERE NOT may_be_reached) USING (node_hash)
ORDER BY score DESC, lines DESC, repo, path, symbol
LIMIT 20;
