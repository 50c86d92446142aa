WITH seeds AS (SELECT unnest($seeds, recursive := true)),
near AS (SELECT DISTINCT repo, unread_language AS language FROM unread_users() SEMI JOIN seeds USING (repo, node_id))
SELECT language, count(*) AS files, min(path) AS example, is_outlined FROM unread_sources()
WHERE repo IN (SELECT repo FROM seeds) AND ($every_language OR (repo, language) IN (SELECT (repo, language) FROM near))
GROUP BY language, is_outlined ORDER BY files DESC, language;
