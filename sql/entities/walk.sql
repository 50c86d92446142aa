-- The relations within $depth steps of each of $ids, whichever way they point.
WITH RECURSIVE arcs AS MATERIALIZED (
    SELECT DISTINCT unnest([source_id, target_id]) AS here, unnest([target_id, source_id]) AS there,
           source_id, relation, target_id
    FROM entity_relations
),
reached(entity_id, here, steps) USING KEY (entity_id, here) AS (
    SELECT id, id, 0 FROM unnest($ids::VARCHAR[]) AS starts(id)
    UNION ALL
    SELECT DISTINCT reached.entity_id, there, steps + 1
    FROM reached JOIN arcs USING (here)
    WHERE steps + 1 < $depth AND NOT EXISTS (
        FROM recurring.reached AS seen WHERE seen.entity_id = reached.entity_id AND seen.here = there
    )
)
SELECT entity_id, min(steps) + 1 AS depth, source_id, relation, target_id
FROM reached JOIN arcs USING (here)
GROUP BY ALL
ORDER BY ALL
