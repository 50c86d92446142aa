SELECT node_hash, repo, symbol, kind, path, start_line AS line, is_test
FROM nodes
WHERE kind NOT IN ('external', 'document') AND (
    contains(lower(symbol), $text) OR contains($text, '.') AND ends_with(lower(qualified_name), $text)
)
ORDER BY is_test,
         CASE WHEN $text IN (lower(name), lower(symbol)) THEN 0
              WHEN starts_with(lower(name), $text) THEN 1
              WHEN contains(lower(name), $text) THEN 2 ELSE 3 END,
         kind = 'file', end_line - start_line DESC NULLS LAST, repo, node_id
LIMIT $limit;
