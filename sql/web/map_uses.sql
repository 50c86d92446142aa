-- Between the children of a folder, or between the files of a community.
WITH placed AS MATERIALIZED (
    SELECT node_id, if($community IS NULL, $prefix || split_part(path[length($prefix) + 1:], '/', 1), path) AS part
    FROM nodes
    WHERE repo = $repo AND starts_with(path, $prefix) AND NOT is_test AND kind <> 'package'
      AND ($community IS NULL OR node_hash IN (
          SELECT node_hash FROM community_members WHERE repo = $repo AND community = $community
      ))
)
-- In WHERE, the inequality would make DuckDB pair all nodes before it looks at the edges.
SELECT near.part AS source, far.part AS target, count(*) FILTER (near.part <> far.part) AS uses
FROM adjacency JOIN placed AS near ON near.node_id = source_id JOIN placed AS far ON far.node_id = target_id
WHERE repo = $repo AND edge_type IN (
    'imports', 'calls', 'extends', 'implements', 'type_hint_of', 'references', 'accesses_field', 'throws', 'renders'
)
GROUP BY ALL
HAVING uses > 0
ORDER BY uses DESC, source, target;
