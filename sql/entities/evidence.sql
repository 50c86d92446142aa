-- Follows walk.sql or precomputed.sql, as `steps`.
SELECT depth, source.name AS source, relation, target.name AS target, path, place, sentence, source_id, target_id
FROM (SELECT min(depth) AS depth, source_id, relation, target_id FROM steps GROUP BY ALL)
JOIN entity_relations USING (source_id, relation, target_id)
JOIN entities AS source ON source.entity_id = source_id
JOIN entities AS target ON target.entity_id = target_id
ORDER BY depth, relation, lower(source.name), lower(target.name), path, length(place), place, sentence, source_id, target_id
