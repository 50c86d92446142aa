CREATE OR REPLACE MACRO unread_users() AS TABLE
WITH counted AS (
    SELECT repo, used, language AS unread_language, count(*) AS files FROM (SELECT *, unnest(may_use) AS used FROM unread_sources())
    GROUP BY ALL
)
SELECT nodes.repo, node_id, unread_language, files FROM nodes JOIN counted ON nodes.repo = counted.repo AND used = program_of(language)
UNION ALL
SELECT nodes.repo, node_id, unread_language, files FROM nodes JOIN counted ON nodes.repo = counted.repo AND used = 'javascript'
WHERE suffix(path, '.js');
COMMENT ON MACRO TABLE unread_users IS 'For each node, the number of files in each language that may use it and are among `unread_sources`.';
