CREATE OR REPLACE MACRO search_documents(query, max_rows := 10) AS TABLE
SELECT path, unit || ' ' || numbers[1] AS place, round(score, 5) AS score, text, chunk_id
FROM document_scores(query) JOIN document_chunks USING (chunk_id)
ORDER BY 3 DESC, path, start
LIMIT max_rows;
COMMENT ON MACRO TABLE search_documents IS 'The chunks of the documents that best match some words, by BM25.';
