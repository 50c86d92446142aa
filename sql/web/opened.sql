SELECT repo, node_id FROM nodes WHERE left(node_hash, $digits) IN (SELECT unnest(string_split($ids, ' ')));
