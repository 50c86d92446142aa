CREATE OR REPLACE VIEW untested_symbols AS
WITH RECURSIVE steps AS MATERIALIZED (
    SELECT source_hash AS here, target_hash AS there FROM edges
    WHERE edge_type IN ('calls', 'renders', 'references', 'accesses_field', 'consumes_endpoint', 'consumes_rpc')
    UNION
    -- A method may run its overrides, a route runs its handler, and a definition runs its decorators.
    SELECT target_hash, source_hash FROM edges
    WHERE edge_type IN ('overrides', 'handles_route', 'implements_rpc', 'decorates')
),
reached (node_hash) AS (
    SELECT node_hash FROM nodes WHERE is_test
    UNION
    SELECT there FROM reached JOIN steps ON here = node_hash
),
missed AS (SELECT repo, name, count(*) AS possible_uses FROM unresolved GROUP BY ALL)
SELECT repo, symbol, kind, path, start_line AS line, end_line - start_line + 1 AS lines, visibility,
       coalesce(possible_uses, 0) AS possible_uses, node_hash
FROM nodes ANTI JOIN reached USING (node_hash) LEFT JOIN missed USING (repo, name)
WHERE kind IN ('function', 'method', 'constructor');
COMMENT ON VIEW untested_symbols IS 'Functions and methods that no chain of edges leads to from test code. It is not measured coverage.';
COMMENT ON COLUMN untested_symbols.repo IS 'The repository''s name in this lake.';
COMMENT ON COLUMN untested_symbols.symbol IS 'The dotted nesting inside its file.';
COMMENT ON COLUMN untested_symbols.kind IS 'Its kind, such as `function`.';
COMMENT ON COLUMN untested_symbols.path IS 'The file that defines it.';
COMMENT ON COLUMN untested_symbols.line IS 'Its first line.';
COMMENT ON COLUMN untested_symbols.lines IS 'Its length in lines.';
COMMENT ON COLUMN untested_symbols.visibility IS '`public`, `protected`, `internal` or `private`.';
COMMENT ON COLUMN untested_symbols.possible_uses IS 'Unresolved references of its name; any of them may lead to it.';
COMMENT ON COLUMN untested_symbols.node_hash IS 'Its node.';
