SELECT entity_id, path, place, sentence
FROM entity_mentions
WHERE $ids IS NULL OR list_contains($ids, entity_id)
QUALIFY row_number() OVER (PARTITION BY entity_id ORDER BY path, length(place), place, sentence) <= $limit
ORDER BY entity_id, path, length(place), place, sentence
