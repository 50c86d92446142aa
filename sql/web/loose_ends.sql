WITH steps AS (FROM flow_steps WHERE project = $project AND view = 'frontend'),
lost_calls AS (FROM unlinked_calls WHERE project = $project),
ends AS (
    SELECT layer AS kind, name, repo, path, line, note AS reason FROM steps WHERE layer = 'link' OR note = 'unreached'
    UNION
    SELECT 'call', method || ' ' || url, repo, path, line, reason FROM lost_calls
),
listed AS (FROM ends QUALIFY row_number() OVER (PARTITION BY kind ORDER BY repo, name, path, line) <= $limit)
SELECT (SELECT count(DISTINCT node_hash) FROM steps WHERE layer = 'page') AS pages,
       (SELECT count(*) FROM lost_calls) + (SELECT count(*) FROM api_links WHERE project = $project) AS calls,
       (SELECT coalesce(histogram(kind), MAP {}) FROM ends) AS counts,
       coalesce(list(listed ORDER BY repo, name, path, line), []) AS ends
FROM listed;
