-- The names that prose uses as they are. A class counts if it has several words, as `CartService` has.
SELECT kind, name, symbol, node_hash
FROM nodes
WHERE kind IN ('author', 'user', 'team', 'service')
   OR (kind = 'class' AND NOT is_test AND regexp_matches(name, '^[A-Z].*[a-z][A-Z]'))
ORDER BY ALL
