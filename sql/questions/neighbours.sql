WITH touching AS MATERIALIZED (
    SELECT edge_hash, edge_type, provenance, confidence, path || ':' || line AS site,
           if(source_hash = $node_hash, 'outgoing', 'incoming') AS section,
           if(source_hash = $node_hash, target_hash, source_hash) AS node_hash
    FROM edges ANTI JOIN (FROM linked_edges WHERE external_hash <> $node_hash) USING (edge_hash)
    WHERE (source_hash = $node_hash OR target_hash = $node_hash) AND confidence >= $min_confidence
      AND edge_type NOT IN ('member_of', 'owned_by', 'tests', 'inherits')
),
written AS (SELECT edge_hash, count(*) AS places FROM sites SEMI JOIN touching USING (edge_hash) GROUP BY edge_hash)
SELECT if(edge_type = 'authored_by', 'owner', section) AS section, repo, symbol, kind, path, start_line AS line,
       edge_type, provenance, confidence, site, places AS sites
FROM touching JOIN nodes USING (node_hash) LEFT JOIN written USING (edge_hash)
ORDER BY edge_type <> 'authored_by', section, edge_type IN ('similar_to', 'co_tested_with'), edge_type, is_test, repo,
         node_id, provenance;
