SELECT name, kind, degree, mention_count, aliases, entity_id
FROM entities
WHERE $kind IS NULL OR kind = $kind
ORDER BY degree DESC, mention_count DESC, lower(name), entity_id
LIMIT $limit
