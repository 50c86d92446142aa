SELECT count(DISTINCT entity_id) = len($ids) FROM entity_neighbourhoods WHERE list_contains($ids, entity_id)
