-- What the code's graph says of entities: where each is defined, who wrote and owns it, and which files a person has.
WITH own AS (
    SELECT entity_id, entities.name, node_hash
    FROM entity_nodes JOIN entities USING (entity_id)
    WHERE $ids IS NULL OR list_contains($ids, entity_id)
),
facts AS (
    SELECT entity_id, own.name AS source, 'defined_in' AS relation, path AS target, repo, path, start_line AS line
    FROM own JOIN nodes USING (node_hash)
    WHERE path IS NOT NULL
    UNION
    SELECT entity_id, if(code.kind = 'file', code.path, code.symbol), edge_type, person.name,
           edges.repo, edges.path, edges.line
    FROM (
        SELECT *, unnest([source_hash, target_hash]) AS own_hash FROM edges WHERE edge_type IN ('authored_by', 'owned_by')
    ) AS edges
    JOIN own ON own.node_hash = own_hash
    JOIN nodes AS code ON code.node_hash = source_hash
    JOIN nodes AS person ON person.node_hash = target_hash
    WHERE own_hash = source_hash OR code.kind = 'file'
)
FROM facts
QUALIFY row_number() OVER (PARTITION BY entity_id, relation ORDER BY repo, source, target, line) <= $limit
ORDER BY entity_id, relation <> 'defined_in', relation, repo, source, target
