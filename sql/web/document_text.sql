SELECT text FROM document_texts WHERE path = $path;
