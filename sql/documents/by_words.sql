SELECT chunk_id, score
FROM document_scores($text) JOIN document_chunks USING (chunk_id)
WHERE $paths::VARCHAR IS NULL OR path IN (SELECT unnest(string_split($paths::VARCHAR, chr(0))))
ORDER BY score DESC, path, start
LIMIT $limit;
