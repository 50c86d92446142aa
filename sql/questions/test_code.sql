-- A repository's test code in one language, with the classes that it extends and their members.
WITH RECURSIVE
own_nodes AS MATERIALIZED (FROM nodes WHERE repo = $repo AND program_of(language) = $language),
links AS MATERIALIZED (SELECT source_id, target_id, edge_type, mark FROM adjacency WHERE repo = $repo),
bases AS MATERIALIZED (FROM links WHERE edge_type IN ('extends', 'implements')),
holds AS MATERIALIZED (FROM links WHERE edge_type = 'contains'),
tests AS MATERIALIZED (SELECT node_id, path FROM own_nodes WHERE is_test AND path IS NOT NULL),
lineage (node_id) AS (SELECT node_id FROM tests UNION SELECT target_id FROM bases JOIN lineage ON node_id = source_id),
-- Test code may stand among other code, as in Rust.
enclosing (node_id) AS (SELECT node_id FROM tests UNION SELECT source_id FROM holds JOIN enclosing ON node_id = target_id),
wanted AS (
    FROM lineage UNION FROM enclosing UNION SELECT target_id FROM holds JOIN lineage ON node_id = source_id
),
named AS (
    SELECT target_id AS node_id, 'mark' AS role, name FROM links JOIN own_nodes ON node_id = source_id WHERE edge_type = 'decorates'
    UNION ALL
    SELECT source_id, 'base', name FROM bases JOIN own_nodes ON node_id = target_id WHERE path IS NULL
    UNION ALL
    SELECT node_id, if(edge_type = 'decorates', 'mark', 'base'), unresolved.name
    FROM unresolved JOIN own_nodes ON node_hash = source_hash
    WHERE unresolved.repo = $repo AND edge_type IN ('decorates', 'extends') AND reason <> 'not_in_provider'
    UNION ALL
    SELECT source_id, 'library', qualified_name FROM links JOIN own_nodes ON node_id = target_id
    WHERE edge_type = 'imports' AND path IS NULL
),
-- What a class depends on by itself, apart from its members. -1 stands for all that is not test code.
class_uses AS (
    SELECT user_id AS node_id, list(if(used.is_test, used_id, -1)) AS uses FROM (
        SELECT source_id AS user_id, target_id AS used_id FROM links
        WHERE edge_type NOT IN ('contains', 'member_of', 'decorates', 'owned_by', 'authored_by')
        UNION ALL SELECT target_id, source_id FROM links WHERE edge_type = 'decorates'
    )
    JOIN nodes AS used ON used.repo = $repo AND used.node_id = used_id AND used.kind <> 'external'
    SEMI JOIN (SELECT node_id AS user_id FROM own_nodes WHERE is_test AND kind IN ('class', 'record')) USING (user_id)
    GROUP BY user_id
),
used AS (
    SELECT target_id AS node_id FROM links
    WHERE edge_type IN ('calls', 'references', 'accesses_field', 'renders', 'runs', 'extends', 'implements') AND source_id <> target_id
    UNION SELECT source_id FROM links WHERE edge_type IN ('overrides', 'decorates', 'handles_route')
    -- A method that calls its namesake in a library's base class is also called by that library.
    EXCEPT SELECT source_id FROM links JOIN own_nodes AS callee ON callee.node_id = target_id
    SEMI JOIN own_nodes AS caller ON caller.node_id = source_id AND caller.name = callee.name
    WHERE mark = 'direct' AND callee.path IS NULL
)
SELECT node_id, name, symbol, qualified_name, kind, path, start_line, coalesce(signature, ''),
       coalesce(marks, []), coalesce(outside_bases, []), coalesce(libraries, []), node_id IN (FROM used),
       coalesce(uses, []) || if(node_hash IN (SELECT source_hash FROM unresolved WHERE repo = $repo AND source_hash NOT NULL), [-1], []),
       holder, coalesce(base_ids, [])
FROM own_nodes SEMI JOIN wanted USING (node_id)
LEFT JOIN (
    SELECT node_id, list(name) FILTER (role = 'mark') AS marks, list(name) FILTER (role = 'base') AS outside_bases,
           list(name) FILTER (role = 'library') AS libraries
    FROM named GROUP BY node_id
) USING (node_id)
LEFT JOIN class_uses USING (node_id)
LEFT JOIN (SELECT target_id AS node_id, min(source_id) AS holder FROM holds GROUP BY ALL) USING (node_id)
LEFT JOIN (SELECT source_id AS node_id, list(target_id ORDER BY target_id) AS base_ids FROM bases GROUP BY ALL) USING (node_id)
WHERE path IS NOT NULL ORDER BY path, start_line, node_id;
