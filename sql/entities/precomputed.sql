FROM entity_neighbourhoods SELECT entity_id, depth, source_id, relation, target_id
WHERE list_contains($ids, entity_id) AND depth <= $depth
