SELECT entity_id, name, kind, aliases, name_keys
FROM entities
WHERE list_has_any(name_keys, $keys) OR entity_id = $id
ORDER BY degree DESC, entity_id
