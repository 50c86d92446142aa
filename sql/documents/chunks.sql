SELECT chunk_id, path, start, text, unit, starts, numbers
FROM document_chunks
WHERE chunk_id IN (SELECT unnest(string_split($ids, ' ')));
