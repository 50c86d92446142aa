SELECT day, node_count, edge_count FROM snapshots WHERE repo = $repo AND day <= coalesce($last::DATE, day) ORDER BY day;
