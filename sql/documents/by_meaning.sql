-- A chunk scores as its best window.
WITH windows AS (
    SELECT chunk_id, window_start, window_end, list_cosine_similarity(vector, $vector::VARCHAR::FLOAT[]) AS cosine
    FROM document_vectors
),
best AS (SELECT chunk_id, max((cosine, -window_start, window_end)) AS found FROM windows GROUP BY chunk_id)
SELECT chunk_id, found[1] AS score, -found[2] AS window_start, found[3] AS window_end
FROM best JOIN document_chunks USING (chunk_id)
WHERE $paths::VARCHAR IS NULL OR path IN (SELECT unnest(string_split($paths::VARCHAR, chr(0))))
ORDER BY score DESC, path, start
LIMIT $limit;
