SELECT repo, node_id FROM walk($seeds, 'contains', true, $max_depth, 0) WHERE depth > 0;
