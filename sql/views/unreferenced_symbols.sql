CREATE OR REPLACE VIEW unreferenced_symbols AS
WITH named AS (
    SELECT target_hash AS node_hash FROM edges
    WHERE source_hash <> target_hash AND edge_type IN (
        'calls', 'references', 'accesses_field', 'extends', 'implements', 'type_hint_of', 'throws', 'renders', 'decorates'
    )
    UNION
    -- These are run through another name, or by a framework.
    SELECT source_hash FROM edges
    WHERE edge_type IN ('overrides', 'decorates', 'handles_route', 'implements_rpc', 'subscribes')
),
membership AS (SELECT source_hash AS member, target_hash AS holder FROM edges WHERE edge_type = 'member_of'),
-- A type is in use when code outside it names a member, as a call of its constructor does.
entered AS (
    SELECT inside.holder AS node_hash
    FROM edges
    JOIN membership AS inside ON inside.member = target_hash
    LEFT JOIN membership AS outside ON outside.member = source_hash
    WHERE edge_type IN ('calls', 'references', 'accesses_field', 'throws') AND outside.holder IS DISTINCT FROM inside.holder
    UNION
    SELECT holder FROM edges JOIN membership ON member = source_hash
    WHERE edge_type IN ('handles_route', 'implements_rpc', 'subscribes')
),
foreign_based AS (
    SELECT DISTINCT member AS node_hash, true AS has_external_base
    FROM membership
    JOIN edges ON source_hash = holder AND edge_type IN ('extends', 'implements')
    JOIN nodes AS base ON base.node_hash = target_hash AND base.kind = 'external'
),
missed AS (SELECT repo, name, count(*) AS possible_uses FROM unresolved GROUP BY ALL)
SELECT repo, symbol, kind, path, start_line AS line, end_line - start_line + 1 AS lines, visibility,
       coalesce(possible_uses, 0) AS possible_uses, coalesce(has_external_base, false) AS has_external_base, node_hash
FROM nodes
ANTI JOIN named USING (node_hash) ANTI JOIN entered USING (node_hash)
LEFT JOIN foreign_based USING (node_hash) LEFT JOIN missed USING (repo, name)
WHERE kind IN ('function', 'method', 'class', 'struct', 'interface', 'trait', 'enum', 'record') AND NOT is_test
  -- The runtime calls these.
  AND NOT regexp_full_match(name, '__\w+__|[mM]ain|constructor|initialize') AND (language, name) <> ('go', 'init');
COMMENT ON VIEW unreferenced_symbols IS 'Functions, methods and types outside tests that nothing in the lake names: candidates for dead code.';
COMMENT ON COLUMN unreferenced_symbols.repo IS 'The repository''s name in this lake.';
COMMENT ON COLUMN unreferenced_symbols.symbol IS 'The dotted nesting inside its file.';
COMMENT ON COLUMN unreferenced_symbols.kind IS 'Its kind, such as `function`.';
COMMENT ON COLUMN unreferenced_symbols.path IS 'The file that defines it.';
COMMENT ON COLUMN unreferenced_symbols.line IS 'Its first line.';
COMMENT ON COLUMN unreferenced_symbols.lines IS 'Its length in lines.';
COMMENT ON COLUMN unreferenced_symbols.visibility IS '`public`, `protected`, `internal` or `private`.';
COMMENT ON COLUMN unreferenced_symbols.possible_uses IS 'Unresolved references of its name; any of them may lead to it.';
COMMENT ON COLUMN unreferenced_symbols.has_external_base IS 'Whether its type has a direct base from a library, which may call it.';
COMMENT ON COLUMN unreferenced_symbols.node_hash IS 'Its node.';
