SELECT DISTINCT paths FROM document_duplicates ORDER BY paths;
