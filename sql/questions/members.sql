SELECT repo, node_id FROM walk($seeds, ['contains'], []::VARCHAR[], []::VARCHAR[], $max_depth, 0) WHERE depth > 0;
