SELECT DISTINCT symbol, framework, reason FROM entry_points JOIN nodes USING (repo, node_hash)
SEMI JOIN (SELECT unnest($seeds, recursive := true)) USING (repo, node_id)
WHERE if($shared_fixtures, reason = 'shared_fixture', NOT is_test) ORDER BY ALL;
