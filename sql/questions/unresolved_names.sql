WITH wanted AS (
    -- A constructor is called by the name of its class.
    SELECT DISTINCT if(kind = 'constructor' OR name = '__init__',
                       parse_path(replace(split_part(symbol, '(', 1), '.', '/'))[-2], name) AS bare,
           bool_or(is_outline(language)) OVER () AS has_outlined
    FROM nodes SEMI JOIN (SELECT unnest($seeds, recursive := true)) USING (repo, node_id) WHERE kind <> 'file'
)
SELECT bare, count(*) AS places, min(path || ':' || line) AS example
FROM unresolved JOIN wanted ON bare = split_part(replace(name, '::', '.'), '.', -1)
WHERE reason NOT IN ('external', 'not_in_provider') AND (reason <> 'outline' OR has_outlined)
GROUP BY bare ORDER BY places DESC, bare;
