CREATE OR REPLACE MACRO name_arcs(repos) AS TABLE
WITH
own_nodes AS NOT MATERIALIZED (
    SELECT * REPLACE (program_of(language) AS language) FROM nodes WHERE repos IS NULL OR list_contains(repos, repo)
),
own_adjacency AS NOT MATERIALIZED (FROM adjacency WHERE repos IS NULL OR list_contains(repos, repo)),
own_unresolved AS NOT MATERIALIZED (FROM unresolved WHERE repos IS NULL OR list_contains(repos, repo)),
missed AS MATERIALIZED (
    SELECT u.repo, node_id, language, split_part(replace(u.name, '::', '.'), '.', -1) AS name, edge_type, reason, candidates,
           u.path, u.line, is_test
    FROM own_unresolved AS u JOIN own_nodes ON node_hash = source_hash
    WHERE edge_type IN ('calls', 'references', 'accesses_field', 'renders', 'consumes_endpoint')
),
-- What a library returns or holds may be the repository's own object, as in `request.user.can_edit()`.
through_library AS (
    SELECT a.repo, source_id AS node_id, language, name, edge_type, a.path, a.line
    FROM own_adjacency AS a JOIN own_nodes ON own_nodes.repo = a.repo AND node_id = target_id
    WHERE edge_type = 'calls' AND kind = 'external' AND regexp_matches(symbol, '\..*(\)|\.[a-z_]\w*)\.\w+$')
    UNION ALL
    SELECT repo, node_id, language, name, edge_type, path, line FROM missed WHERE reason = 'external'
),
protocols AS (
    SELECT repo, node_id FROM own_nodes WHERE kind = 'interface' AND language = 'typescript'
    UNION ALL
    SELECT repo, source_id FROM own_adjacency
    SEMI JOIN (SELECT repo, node_id AS target_id FROM own_nodes WHERE kind = 'external' AND name = 'Protocol') USING (repo, target_id)
    WHERE edge_type IN ('extends', 'implements')
),
askers AS MATERIALIZED (
    SELECT repo, hash(repo, language, name) AS used, node_id, edge_type, path, line, 1 AS gives, 1 AS doubt FROM missed
    WHERE reason IN ('unknown_receiver', 'no_such_member', 'undefined_name', 'outline') OR len(candidates) = 20
    UNION ALL
    -- A method's name of one word, such as `filter`, is mostly the library's own.
    SELECT repo, hash(repo, language, name), node_id, edge_type, path, line, 1, if(edge_type = 'references' OR is_several_words(name), 1, 2)
    FROM through_library
    UNION ALL
    -- A class may fit an interface without saying so.
    SELECT repo, hash(repo, language, name), node_id, 'overrides', path, start_line, 2, 1 FROM own_nodes SEMI JOIN (
        SELECT repo, target_id AS node_id FROM own_adjacency
        SEMI JOIN (SELECT repo, node_id AS source_id FROM protocols) USING (repo, source_id) WHERE edge_type = 'contains'
    ) USING (repo, node_id)
    WHERE kind = 'method'
    UNION ALL
    -- A test's request with an unknown URL may go to any route.
    SELECT repo, hash(repo, 'route'), node_id, edge_type, path, line, 1, 1 FROM missed
    WHERE edge_type = 'consumes_endpoint' AND reason = 'dynamic_value' AND is_test
),
-- A word such as `get` or `save` that the code also calls on a library's objects.
common AS MATERIALIZED (
    SELECT DISTINCT hash(repo, language, name) AS name_node FROM own_nodes WHERE kind = 'external' AND NOT is_several_words(name)
),
offers AS MATERIALIZED (
    SELECT hash(repo, node_id) AS used, repo, path, if(kind = 'route', hash(repo, 'route'), hash(repo, language, name)) AS name_node,
           -- A member's name is unlikely to mean a plain function or a route's handler.
           kind = 'function' AND symbol = name AND language <> 'typescript'
           OR node_hash IN (SELECT node_hash FROM entry_points WHERE reason = 'route') AS is_unlikely
    FROM own_nodes WHERE kind IN ('function', 'method', 'property', 'route')
),
neighbours AS (
    SELECT a.repo, a.path, own_nodes.path AS known FROM own_adjacency AS a JOIN own_nodes ON own_nodes.repo = a.repo AND node_id = target_id
    WHERE edge_type = 'imports' AND own_nodes.path IS NOT NULL
    UNION SELECT repo, path, path FROM askers
),
-- A common word is likely to mean a method only in the files that import the method's.
-- The files are matched apart from their references, which may be many for each word.
in_sight AS MATERIALIZED (
    SELECT used, path, known
    FROM (SELECT DISTINCT repo, used, path FROM askers WHERE used IN (FROM common) AND doubt = 1) JOIN neighbours USING (repo, path)
    SEMI JOIN (SELECT name_node AS used, path AS known FROM offers WHERE NOT is_unlikely) USING (used, known)
)
-- All definitions of a name lead to one node that stands for the name, which keeps the number of arcs linear.
SELECT used, name_node AS dependent, repo, NULL AS node_id, NULL AS edge_type, NULL AS path, NULL AS line, 1 AS gives,
       if(is_unlikely OR name_node IN (FROM common), 2, 1) AS doubt
FROM offers WHERE name_node IN (SELECT used FROM askers)
UNION ALL
SELECT offers.used, hash(repo, node_id), repo, node_id, edge_type, near.path, line, gives, doubt
FROM (FROM askers JOIN in_sight USING (used, path) WHERE doubt = 1) AS near
-- With an inner join, DuckDB may first pair all references to a word with all its definitions.
LEFT JOIN (SELECT * EXCLUDE (repo) FROM offers WHERE NOT is_unlikely) AS offers ON name_node = near.used AND offers.path = known
UNION ALL
SELECT used, hash(repo, node_id), repo, node_id, edge_type, path, line, gives, doubt FROM askers
WHERE used IN (SELECT name_node FROM offers)
UNION ALL
SELECT hash(own_nodes.repo, own_nodes.node_id), hash(tie.repo, tie.node_id), tie.repo, tie.node_id, edge_type, tie.path, tie.line, 1, 1
FROM (SELECT *, unnest(candidates) AS candidate FROM missed) AS tie
JOIN own_nodes ON own_nodes.repo = tie.repo AND candidate = own_nodes.path || '::' || if(kind = 'file', '', symbol);
COMMENT ON MACRO TABLE name_arcs IS 'The `dependency_arcs` from a definition to the unresolved references that may mean it.';
