CREATE OR REPLACE MACRO member_arcs(repos) AS TABLE
WITH RECURSIVE
own_nodes AS NOT MATERIALIZED (FROM nodes WHERE repos IS NULL OR list_contains(repos, repo)),
own_adjacency AS NOT MATERIALIZED (FROM adjacency WHERE repos IS NULL OR list_contains(repos, repo)),
own_unresolved AS NOT MATERIALIZED (FROM unresolved WHERE repos IS NULL OR list_contains(repos, repo)),
links AS MATERIALIZED (
    SELECT repo, hash(repo, source_id) AS source, hash(repo, target_id) AS target, source_id, edge_type, confidence, path, line, mark
    FROM own_adjacency WHERE edge_type IN (
        'calls', 'references', 'accesses_field', 'renders', 'runs', 'handles_route', 'overrides', 'contains', 'extends',
        'implements', 'type_hint_of', 'decorates'
    )
),
named AS MATERIALIZED (
    SELECT hash(repo, node_id) AS node, repo, node_id, name, kind, language, visibility, is_test,
           node_hash IN (SELECT node_hash FROM entry_points) AS is_entry
    FROM own_nodes
),
bases AS MATERIALIZED (SELECT source, target FROM links WHERE edge_type IN ('extends', 'implements')),
library_links AS MATERIALIZED (
    SELECT source, edge_type, name, language, mark FROM links JOIN named ON node = target
    WHERE edge_type IN ('calls', 'extends', 'implements') AND kind = 'external'
),
library_calls AS NOT MATERIALIZED (FROM library_links WHERE edge_type = 'calls'),
-- A library may call any member of a type that is built on it, and so may a type that looks members up by name.
open_types (node) AS (
    SELECT source FROM library_links
    WHERE edge_type <> 'calls' AND NOT (language = 'python' AND name IN ('ABC', 'Generic', 'Protocol', 'object'))
    UNION SELECT source FROM links JOIN named ON node = source
    WHERE edge_type = 'contains' AND kind IN ('class', 'mixin') AND target IN (
        SELECT source FROM library_calls WHERE name IN ('getattr', 'send', 'public_send') AND language IN ('python', 'ruby')
            OR (language, name) = ('php', 'method_exists')
    )
    UNION SELECT source FROM bases JOIN open_types ON node = target
),
-- How code outside the tests uses each node. A use of a method is also one of its overrides.
in_use (node, edge_type) AS (
    SELECT target, edge_type FROM links ANTI JOIN (SELECT node AS source FROM named WHERE is_test) USING (source)
    WHERE edge_type IN ('calls', 'references', 'accesses_field', 'renders', 'runs') AND source <> target
      AND (mark IS DISTINCT FROM 'direct' OR source NOT IN (SELECT source FROM links WHERE edge_type = 'overrides'))
    UNION SELECT source, edge_type FROM links WHERE edge_type = 'handles_route'
    UNION SELECT source, 'overrides' FROM (FROM links WHERE edge_type = 'overrides') JOIN in_use ON node = target
    WHERE in_use.edge_type <> 'runs'
),
-- Each join takes several MiB for each thread, however few its rows. So one join answers what would take an `IN` each.
traits AS (
    SELECT node, bool_or(trait = 'use') AS is_used, bool_or(trait = 'open') AS is_open,
           bool_or(trait = 'use' AND edge_type IN ('renders', 'handles_route')) AS is_run_by_framework,
           bool_or(trait = 'use' AND edge_type = 'references') AS is_referenced,
           bool_or(trait = 'use' AND edge_type IN ('calls', 'references', 'runs')) AS is_made,
           bool_or(trait = 'target' AND edge_type = 'decorates') AS is_decorated,
           bool_or(trait = 'target' AND edge_type <> 'decorates') AS is_base,
           bool_or(trait = 'source' AND edge_type = 'contains') AS is_holder,
           count(*) FILTER (trait = 'source' AND edge_type = 'calls') > count(*) FILTER (trait = 'library_call') AS calls_own_code
    FROM (
        SELECT node, 'use' AS trait, edge_type FROM in_use
        UNION ALL SELECT node, 'open', NULL FROM open_types
        UNION ALL SELECT target, 'target', edge_type FROM links WHERE edge_type IN ('decorates', 'extends', 'implements')
        UNION ALL SELECT source, 'source', edge_type FROM links WHERE edge_type IN ('contains', 'calls')
        UNION ALL SELECT source, 'library_call', NULL FROM library_calls
    )
    GROUP BY node
),
-- A trait that a node lacks may be null.
described AS MATERIALIZED (FROM named LEFT JOIN traits USING (node)),
held AS MATERIALIZED (
    SELECT part.*, holder.node AS holder, holder.node_id AS holder_id, links.path, links.line, holder.kind AS holder_kind,
           holder.is_open AS holder_is_open, holder.is_referenced AS holder_is_referenced,
           holder.is_run_by_framework AS holder_is_run_by_framework,
           holder.kind NOT IN ('file', 'module', 'function', 'method', 'constructor') AS is_member,
           part.kind = 'constructor' OR (part.language, part.name) IN (
               ('python', '__init__'), ('python', '__new__'), ('ruby', 'initialize'), ('php', '__construct')
           ) AS constructs,
           part.is_used IS NOT TRUE AS is_unused,
           hash(part.repo, part.name) IN (SELECT hash(repo, name) FROM own_unresolved) AS is_missed
    FROM links JOIN described AS part ON part.node = target JOIN described AS holder ON holder.node = source
    WHERE edge_type = 'contains'
),
methods AS NOT MATERIALIZED (FROM held WHERE is_member AND kind IN ('method', 'constructor', 'function', 'property')),
to_holders AS (
    -- Whatever constructs a class or a subclass runs its constructor.
    SELECT node, 'constructs' AS edge_type, 0 AS doubt FROM methods WHERE constructs
    UNION ALL
    -- A framework calls the methods of a class that is a component or a route's handler.
    SELECT node, 'runs', 0 FROM methods WHERE holder_is_run_by_framework
    UNION ALL
    -- Most code that uses an object never turns it into text.
    SELECT node, 'runs', if(regexp_full_match(name, '__(str|repr)__|[tT]oString|to_s|inspect|(Go)?String'), 2, 1) FROM methods
    WHERE NOT constructs AND is_language_hook(language, name)
    UNION ALL
    -- It overrides a library's method, as `save` does with `super().save()`.
    SELECT node, 'runs', 1 FROM methods SEMI JOIN (SELECT source AS node, name FROM library_calls WHERE mark = 'direct') USING (node, name)
    WHERE NOT constructs AND holder_is_open
    UNION ALL
    -- Nothing calls it, but a library knows its class or is handed it. An unresolved call of its name is the likelier use.
    SELECT node, 'runs', if(is_missed, 2, 1) FROM methods
    WHERE is_unused AND NOT constructs AND NOT is_language_hook(language, name) AND (
        holder_is_open AND (visibility <> 'private' OR language = 'python')
        OR holder_is_referenced AND visibility <> 'private'
    )
    UNION ALL
    -- A function in an object literal that nothing calls is handed on with the literal, however deep it is in it.
    SELECT node, 'runs', if(kind = 'method' AND is_missed, 2, 1) FROM held
    WHERE is_unused AND language = 'typescript' AND (
        kind = 'field' AND is_holder OR kind = 'method' AND holder_kind IN ('field', 'constant', 'variable', 'file')
    )
    UNION ALL
    -- A field's initializer runs for each new object.
    SELECT node, 'constructs', 1 FROM held
    WHERE kind = 'field' AND language = 'typescript' AND holder_kind = 'class' AND calls_own_code
    UNION ALL
    -- A decorator may have registered it when its file was loaded.
    SELECT node, 'runs', 2 FROM held WHERE is_unused AND kind = 'function' AND is_decorated AND NOT is_entry
),
arcs (used, repo, node_id, edge_type, doubt, path, line, needs, gives) AS (
    SELECT node, repo, holder_id, edge_type, doubt, path, line, 1, 1 FROM to_holders JOIN held USING (node)
    UNION ALL
    -- A construction has its edge to the constructor, and not to the class.
    SELECT holder, repo, node_id, 'constructs', 0, path, line, 1, 1 FROM methods WHERE constructs
    UNION ALL
    -- To change a field is to change its type, which a library may fill, store or send without naming the field.
    SELECT node, repo, holder_id, 'member_of', 1, path, line, 1, 0 FROM held WHERE kind = 'field' AND holder_is_open
    UNION ALL
    -- An alias stands for its type. A type that no code constructs is made by a framework, for whatever declares it.
    SELECT target, links.repo, source_id, edge_type, if(kind = 'type', 0, 1), path, line, 1, 1
    FROM links JOIN described ON node = target
    WHERE edge_type = 'type_hint_of' AND (
        kind = 'type'
        OR kind IN ('class', 'record', 'struct') AND is_base IS NOT TRUE AND is_made IS NOT TRUE
           AND node NOT IN (SELECT holder FROM methods WHERE constructs AND NOT is_unused)
    )
)
SELECT *, if(doubt = 0, 1, 0.5) AS confidence FROM arcs;
COMMENT ON MACRO TABLE member_arcs IS 'The `dependency_arcs` between a type and the members that run although no code names them.';
