SELECT folder, count(*) FROM documents WHERE status = 'indexed' GROUP BY folder;
