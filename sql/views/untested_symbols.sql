CREATE OR REPLACE VIEW untested_symbols AS
WITH RECURSIVE links AS MATERIALIZED (
    SELECT hash(repo, source_id) AS source, hash(repo, target_id) AS target, edge_type FROM adjacency
    WHERE edge_type IN ('extends', 'implements', 'member_of', 'contains', 'decorates', 'publishes', 'subscribes')
),
on_a_library (holder) AS (
    SELECT hash(repo, node_id) FROM nodes WHERE kind = 'external'
    UNION
    SELECT source FROM links JOIN on_a_library ON holder = target WHERE edge_type IN ('extends', 'implements')
),
steps AS MATERIALIZED (
    SELECT dependent AS here, used AS there, doubt = 0 AND gives < 3 AND edge_type IN (
        'calls', 'renders', 'references', 'accesses_field', 'runs', 'consumes_endpoint', 'consumes_rpc', 'overrides',
        'handles_route', 'implements_rpc', 'decorates'
    ) AS is_sure
    FROM dependency_arcs() WHERE needs > 0 AND edge_type IS DISTINCT FROM 'subscribes'
    -- A decorator may register what it decorates, and a message may be received.
    UNION SELECT source, target, false FROM links WHERE edge_type IN ('decorates', 'publishes')
    -- To run a definition, its type and its file must be loaded.
    UNION SELECT target, source, false FROM links WHERE edge_type IN ('contains', 'subscribes')
    -- Python also loads each package above a module.
    UNION SELECT hash(m.repo, m.node_id), hash(p.repo, p.node_id), false
    FROM (FROM nodes WHERE kind = 'file' AND language = 'python') AS m
    JOIN (FROM nodes WHERE kind = 'file' AND name = '__init__.py') AS p
      ON m.repo = p.repo AND p.path = regexp_replace(m.path, '[^/]+(/__init__\.py)?$', '__init__.py')
    -- A library may call any member of a type that is built on it.
    UNION SELECT target, source, false FROM links WHERE edge_type = 'member_of' AND target IN (FROM on_a_library)
),
reached (node, is_sure) AS (
    SELECT hash(repo, node_id), true FROM nodes WHERE is_test
    UNION
    -- A framework may run these whenever it starts. The others wait for a request, a command line or a message.
    SELECT hash(repo, node_id), false FROM entry_points JOIN nodes USING (repo, node_hash)
    WHERE reason NOT IN ('route', 'command', 'task', 'script', 'page', 'job', 'gateway', 'resolver')
    UNION
    SELECT there, reached.is_sure AND steps.is_sure FROM reached JOIN steps ON here = node
),
best AS (SELECT node, bool_or(is_sure) AS is_sure FROM reached GROUP BY ALL),
unread AS (SELECT repo, node_id, sum(files)::BIGINT AS unread_files FROM unread_users() GROUP BY ALL)
SELECT repo, symbol, kind, path, start_line AS line, end_line - start_line + 1 AS lines, visibility,
       is_sure IS NOT NULL OR unread_files IS NOT NULL AS may_be_reached, node_hash, coalesce(unread_files, 0) AS unread_files,
       is_sure IS NOT NULL AS has_possible_chain
FROM nodes LEFT JOIN best ON node = hash(repo, node_id) LEFT JOIN unread USING (repo, node_id)
WHERE kind IN ('function', 'method', 'constructor') AND is_sure IS NOT TRUE AND NOT is_outline(language);
COMMENT ON VIEW untested_symbols IS 'Functions and methods that no chain of edges leads to from test code. It is not measured coverage.';
COMMENT ON COLUMN untested_symbols.repo IS 'The repository''s name in this lake.';
COMMENT ON COLUMN untested_symbols.symbol IS 'The dotted nesting inside its file.';
COMMENT ON COLUMN untested_symbols.kind IS 'Its kind, such as `function`.';
COMMENT ON COLUMN untested_symbols.path IS 'The file that defines it.';
COMMENT ON COLUMN untested_symbols.line IS 'Its first line.';
COMMENT ON COLUMN untested_symbols.lines IS 'Its length in lines.';
COMMENT ON COLUMN untested_symbols.visibility IS 'Who may use it, such as `public` or `private`.';
COMMENT ON COLUMN untested_symbols.may_be_reached IS 'Whether a chain might, through an unresolved name, an unread file, a decorator, an import, the language or a library.';
COMMENT ON COLUMN untested_symbols.node_hash IS 'Its node.';
COMMENT ON COLUMN untested_symbols.unread_files IS 'Source files that may use it and are not in the graph, or are of the outline tier.';
COMMENT ON COLUMN untested_symbols.has_possible_chain IS 'As `may_be_reached`, but for the unread files.';
