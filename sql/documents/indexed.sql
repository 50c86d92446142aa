SELECT path, folder, modified_at FROM documents WHERE status = 'indexed';
