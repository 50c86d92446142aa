CREATE OR REPLACE MACRO nodes_at(as_of) AS TABLE
SELECT repo, node_hash,
       (row_number() OVER (PARTITION BY repo ORDER BY path, start_line, symbol, kind, package) - 1)::INTEGER AS node_id,
       * EXCLUDE (repo, node_hash, valid_from, valid_to)
FROM $timeline('nodes')
WHERE valid_from <= as_of::DATE AND (valid_to IS NULL OR valid_to > as_of::DATE);
COMMENT ON MACRO TABLE nodes_at IS 'The nodes of each repository''s own build as of a day.';
