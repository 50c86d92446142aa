SELECT arg_min(chunk_id, start) AS chunk_id FROM document_chunks WHERE path = $path;
