CREATE OR REPLACE VIEW untested_symbols AS
WITH RECURSIVE on_a_library (holder) AS (
    SELECT node_hash FROM nodes WHERE kind = 'external'
    UNION
    SELECT source_hash FROM edges JOIN on_a_library ON holder = target_hash WHERE edge_type IN ('extends', 'implements')
),
steps AS MATERIALIZED (
    SELECT source_hash AS here, target_hash AS there, edge_type NOT IN ('member_of', 'extends') AS is_sure FROM edges
    WHERE edge_type IN (
        'calls', 'renders', 'references', 'accesses_field', 'consumes_endpoint', 'consumes_rpc', 'member_of', 'extends',
        'runs'
    )
    -- A method may run its overrides, a route runs its handler, and a definition runs its decorators.
    UNION SELECT target_hash, source_hash, true FROM edges
    WHERE edge_type IN ('overrides', 'handles_route', 'implements_rpc', 'decorates')
    -- An unresolved reference may lead to anything of its name.
    UNION SELECT source_hash, repo || ' ' || name, false FROM unresolved
    UNION SELECT repo || ' ' || name, node_hash, false FROM nodes
    -- A decorator may register what it decorates.
    UNION SELECT source_hash, target_hash, false FROM edges WHERE edge_type = 'decorates'
    -- The language or a library may call these members of a type that is in use.
    UNION SELECT target_hash, source_hash, false FROM edges JOIN nodes ON node_hash = source_hash
    WHERE edge_type = 'member_of' AND (regexp_full_match(name, '__\w+__|equals|hashCode|toString') OR target_hash IN (FROM on_a_library))
),
reached (node_hash, is_sure) AS (
    SELECT node_hash, true FROM nodes WHERE is_test
    UNION
    SELECT there, reached.is_sure AND steps.is_sure FROM reached JOIN steps ON here = node_hash
),
best AS (SELECT node_hash, bool_or(is_sure) AS is_sure FROM reached GROUP BY ALL)
SELECT repo, symbol, kind, path, start_line AS line, end_line - start_line + 1 AS lines, visibility,
       is_sure IS NOT NULL AS may_be_reached, node_hash
FROM nodes LEFT JOIN best USING (node_hash)
WHERE kind IN ('function', 'method', 'constructor') AND is_sure IS NOT TRUE;
COMMENT ON VIEW untested_symbols IS 'Functions and methods that no chain of edges leads to from test code. It is not measured coverage.';
COMMENT ON COLUMN untested_symbols.repo IS 'The repository''s name in this lake.';
COMMENT ON COLUMN untested_symbols.symbol IS 'The dotted nesting inside its file.';
COMMENT ON COLUMN untested_symbols.kind IS 'Its kind, such as `function`.';
COMMENT ON COLUMN untested_symbols.path IS 'The file that defines it.';
COMMENT ON COLUMN untested_symbols.line IS 'Its first line.';
COMMENT ON COLUMN untested_symbols.lines IS 'Its length in lines.';
COMMENT ON COLUMN untested_symbols.visibility IS 'Who may use it, such as `public` or `private`.';
COMMENT ON COLUMN untested_symbols.may_be_reached IS 'Whether a chain might, through an unresolved name, a decorator, the language or a library.';
COMMENT ON COLUMN untested_symbols.node_hash IS 'Its node.';
