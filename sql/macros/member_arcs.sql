CREATE OR REPLACE MACRO member_arcs() AS TABLE
WITH RECURSIVE links AS MATERIALIZED (
    SELECT repo, hash(repo, source_id) AS source, hash(repo, target_id) AS target, source_id, edge_type, confidence, path, line
    FROM adjacency WHERE edge_type IN (
        'calls', 'references', 'accesses_field', 'renders', 'runs', 'handles_route', 'overrides', 'contains', 'extends',
        'implements', 'type_hint_of'
    )
),
named AS MATERIALIZED (SELECT hash(repo, node_id) AS node, repo, node_id, name, kind, language, visibility, is_test FROM nodes),
bases AS MATERIALIZED (SELECT source, target FROM links WHERE edge_type IN ('extends', 'implements')),
-- A library may call any member of a type that is built on it, and so may a type that looks members up by name.
on_a_library (node) AS (
    SELECT source FROM bases JOIN named ON node = target WHERE kind = 'external'
    UNION SELECT source FROM links WHERE edge_type = 'contains' AND target IN (
        SELECT source FROM links JOIN named ON node = target
        WHERE edge_type = 'calls' AND kind = 'external' AND name IN ('getattr', 'send', 'public_send') AND language IN ('python', 'ruby')
    ) AND source IN (SELECT node FROM named WHERE kind IN ('class', 'mixin'))
    UNION SELECT source FROM bases JOIN on_a_library ON node = target
),
in_use AS MATERIALIZED (
    SELECT DISTINCT target AS node, edge_type FROM links ANTI JOIN (SELECT node AS source FROM named WHERE is_test) USING (source)
    WHERE edge_type IN ('calls', 'references', 'accesses_field', 'renders', 'runs') AND source <> target
    UNION ALL
    SELECT DISTINCT source, edge_type FROM links WHERE edge_type IN ('handles_route', 'overrides')
),
members AS MATERIALIZED (
    SELECT member.*, holder.node AS holder, holder.node_id AS holder_id, links.path, links.line,
           member.kind = 'constructor' OR (member.language, member.name) IN (
               ('python', '__init__'), ('python', '__new__'), ('ruby', 'initialize')
           ) AS constructs
    FROM links JOIN named AS member ON member.node = target JOIN named AS holder ON holder.node = source
    WHERE edge_type = 'contains' AND holder.kind NOT IN ('file', 'module', 'function', 'method', 'constructor')
      AND member.kind IN ('method', 'constructor', 'function', 'property')
),
-- A method that calls a library's method of its own name overrides it, as `save` does with `super().save()`.
extending AS (
    SELECT source AS node FROM links JOIN named AS outer_method ON outer_method.node = target AND outer_method.kind = 'external'
    JOIN members ON members.node = source AND members.name = outer_method.name
    WHERE edge_type = 'calls' AND holder IN (FROM on_a_library)
)
-- Whatever constructs a class or a subclass runs its constructor, and the reverse.
SELECT node AS used, repo, holder_id AS node_id, 'constructs' AS edge_type, 1 AS confidence, path, line, false AS is_possible
FROM members WHERE constructs
UNION ALL
SELECT holder, repo, node_id, 'constructs', 1, path, line, false FROM members WHERE constructs
UNION ALL
-- A framework calls the methods of a class that is a component or a route's handler.
SELECT node, repo, holder_id, 'runs', 1, path, line, false FROM members
WHERE holder IN (SELECT node FROM in_use WHERE edge_type IN ('renders', 'handles_route'))
UNION ALL
SELECT node, repo, holder_id, 'runs', 0.5, path, line, true FROM members
WHERE NOT constructs AND (
    is_language_hook(language, name)
    OR node IN (FROM extending)
    -- Nothing calls it, but a library knows its class or is handed it.
    OR visibility <> 'private' AND node NOT IN (SELECT node FROM in_use)
       AND (holder IN (FROM on_a_library) OR holder IN (SELECT node FROM in_use WHERE edge_type = 'references'))
)
UNION ALL
-- An alias stands for its type. A type that no code constructs is made by a framework, for whatever declares it.
SELECT target, links.repo, source_id, edge_type, if(kind = 'type', confidence, 0.5), path, line, kind <> 'type'
FROM links JOIN named ON node = target
WHERE edge_type = 'type_hint_of' AND (
    kind = 'type'
    OR kind IN ('class', 'record', 'struct')
       AND node NOT IN (SELECT node FROM in_use WHERE edge_type IN ('calls', 'references'))
       AND node NOT IN (SELECT holder FROM members SEMI JOIN in_use USING (node) WHERE constructs)
);
COMMENT ON MACRO TABLE member_arcs IS 'The `dependency_arcs` between a type and the members that run although no code names them.';
