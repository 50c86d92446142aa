FROM symbols_named($name) ORDER BY repo, node_id;
