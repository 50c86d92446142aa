SELECT day, node_count, edge_count FROM snapshots WHERE repo = $repo AND day IS NOT NULL ORDER BY day;
