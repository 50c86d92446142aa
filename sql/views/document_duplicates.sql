CREATE OR REPLACE VIEW document_duplicates AS
SELECT repo, list(DISTINCT path ORDER BY path) AS paths, text
FROM document_chunks
GROUP BY repo, text
HAVING count(DISTINCT path) > 1;
COMMENT ON VIEW document_duplicates IS 'Each chunk whose text is in several documents.';
COMMENT ON COLUMN document_duplicates.repo IS 'Always `_documents`.';
COMMENT ON COLUMN document_duplicates.paths IS 'The documents that hold it.';
COMMENT ON COLUMN document_duplicates.text IS 'The chunk''s text.';
