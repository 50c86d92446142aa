-- When did a symbol last change? Put its qualified name in the first line. Moving within its file is no change.
WITH wanted (qualified_name) AS (VALUES ('cart.checkout')),
versions AS (
    SELECT repo, node_hash, qualified_name, path, valid_from, valid_to,
           lag(valid_to) OVER days IS DISTINCT FROM valid_from AS is_new,
           lag(body_hash) OVER days IS DISTINCT FROM body_hash AS is_edit
    FROM nodes_history SEMI JOIN wanted USING (qualified_name)
    WHERE kind <> 'external'
    WINDOW days AS (PARTITION BY repo, node_hash ORDER BY valid_from)
),
latest AS (
    SELECT repo, qualified_name, path, valid_from AS day, if(is_new, 'first seen', 'edited') AS change
    FROM versions WHERE is_new OR is_edit
    QUALIFY row_number() OVER (PARTITION BY repo, node_hash ORDER BY valid_from DESC) = 1
)
SELECT repo, qualified_name, path, day, change, commit
FROM latest LEFT JOIN snapshots USING (repo, day)
ORDER BY repo, path;
