SELECT entity_id, name, kind, mention_count
FROM entities
WHERE contains(lower(array_to_string([name] || aliases, chr(10))), lower($text))
ORDER BY NOT starts_with(lower(name), lower($text)), degree DESC, mention_count DESC, entity_id
LIMIT $limit;
