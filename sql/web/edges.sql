-- One row: the counts by type, and a page of the edges that the filters keep. `makers` are a class's constructors.
WITH touching AS MATERIALIZED (
    SELECT edge_type, provenance, confidence, source_hash, path AS site_path, line AS site_line,
           if($direction = 'in', source_hash, target_hash) AS node_hash
    FROM edges ANTI JOIN (FROM linked_edges WHERE external_hash <> $own) USING (edge_hash)
    WHERE if($direction = 'in', target_hash, source_hash) = $own
          AND (edge_type = 'contains') = ($direction = 'members')
          AND edge_type NOT IN ('member_of', 'tests', 'tested_by', 'inherits', 'similar_to', 'co_tested_with')
          AND ($direction = 'in' OR edge_type NOT IN ('owned_by', 'authored_by'))
       OR $makers <> '' AND edge_type = 'calls' AND contains($makers, target_hash)
),
chosen AS MATERIALIZED (
    SELECT touching.*, repo, symbol, kind, path, start_line AS line, is_test, row_number() OVER (
        ORDER BY is_test, edge_type <> 'calls', edge_type, kind = 'external', site_path, site_line, node_id, provenance
    ) AS place
    FROM touching JOIN nodes USING (node_hash)
    WHERE $edge_type IN ('', edge_type) AND contains(lower(concat(symbol, ' ', path)), $containing)
)
SELECT (SELECT coalesce(histogram(edge_type), MAP {}) FROM touching) AS counts,
       count(*) AS total,
       coalesce(list(chosen ORDER BY place) FILTER (place > $offset AND place <= $offset + $limit), []) AS edges
FROM chosen;
