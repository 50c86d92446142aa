WITH repos AS (SELECT DISTINCT repo FROM (SELECT unnest($seeds, recursive := true)))
SELECT (SELECT count(*) FROM nodes SEMI JOIN repos USING (repo) WHERE kind = 'file' AND is_test) AS test_files,
       (SELECT count(*) FROM api_calls WHERE is_test) AS test_requests,
       (SELECT count(*) FROM api_calls ANTI JOIN project_members USING (repo) WHERE NOT is_test AND host IS NULL) AS unlinked_requests;
