SELECT community::VARCHAR AS id, name, 'community' AS kind, size FROM communities WHERE repo = $repo;
