WITH repos AS (SELECT DISTINCT repo FROM (SELECT unnest($seeds, recursive := true)))
SELECT (SELECT count(*) FROM nodes SEMI JOIN repos USING (repo) WHERE kind = 'file' AND is_test) AS files,
       (
           SELECT count(*) FROM adjacency SEMI JOIN repos USING (repo)
           SEMI JOIN (SELECT repo, node_id AS source_id FROM nodes WHERE is_test) USING (repo, source_id)
           WHERE edge_type = 'consumes_endpoint'
       ) AS requests;
