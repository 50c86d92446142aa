CREATE OR REPLACE VIEW exposure_sites AS
WITH RECURSIVE named AS (
    SELECT repo, ecosystem, name, wanted, version, advisory, function, regexp_extract(function, '[^.]*$') AS last_part,
           -- In Go, the import path; elsewhere the top module.
           coalesce(list_max(list_filter(modules, lambda path: prefix(function || '.', path || '.'))), split_part(function, '.', 1)) AS home
    FROM (SELECT *, unnest(functions) AS function FROM advisory_matches())
),
files_at_risk AS MATERIALIZED (FROM exposed_files()),
parts AS (
    SELECT repo, node_hash, symbol, replace(symbol, '()', '') AS plain, unnest(split(replace(symbol, '()', ''), '.')) AS part
    FROM nodes WHERE kind = 'external' AND repo IN (SELECT repo FROM named)
),
-- A library's result types are not known, so `jwt.Parse().Sign` may be `jwt.Token.Sign`. A re-export also changes a name's middle.
externals AS (
    SELECT DISTINCT named.*, node_hash,
           -- By each language's convention, `NewToken()`, `Token.new()` and `Token()` make a `Token`.
           prefix(symbol || '.', function || '.')
           OR regexp_replace(symbol, '\.(?:New)?([A-Z]\w*)(?:\.new)?\(\)(\.\w+)$', '.\1\2') = function AS is_certain
    FROM named JOIN parts ON parts.repo = named.repo AND part = last_part
    WHERE prefix(symbol || '.', function || '.') OR prefix(plain, home || '.') AND suffix(plain, '.' || last_part) AND (
        ecosystem <> 'golang' OR contains(function[len(home) + 2:], '.') AND regexp_matches(symbol[len(home) + 2:], '\(\)\.|\..*\.')
    )
),
found AS (
    SELECT externals.* EXCLUDE (node_hash), source_hash AS caller_hash, sites.path, sites.line
    FROM externals JOIN edges ON target_hash = node_hash JOIN sites USING (edge_hash)
    UNION ALL BY NAME
    SELECT externals.* EXCLUDE (node_hash), target_hash AS caller_hash, path, line
    FROM externals JOIN edges ON source_hash = node_hash AND edge_type = 'decorates'
    UNION ALL BY NAME
    SELECT named.*, false AS is_certain, source_hash AS caller_hash, path, line
    FROM named JOIN unresolved AS lost ON lost.repo = named.repo AND regexp_extract(lost.name, '[^.:]*$') = last_part
    WHERE edge_type = 'calls' AND reason IN ('external', 'unknown_receiver') AND contains(function[len(home) + 2:], '.')
),
places AS MATERIALIZED (
    SELECT found.repo, ecosystem, found.name, version, advisory, function, found.path, line, bool_or(is_certain) AS is_certain,
           symbol AS caller, is_test, caller_hash, hash(found.repo, node_id) AS caller_node, wanted
    FROM (FROM found SEMI JOIN files_at_risk USING (repo, ecosystem, name, wanted, advisory, path)) AS found
    JOIN nodes ON node_hash = caller_hash
    GROUP BY ALL
),
steps AS MATERIALIZED (
    SELECT used, hash(repo, node_id) AS dependent FROM edge_arcs(NULL::VARCHAR[])
    WHERE needs > 0 AND gives < 3
      AND edge_type IN ('calls', 'references', 'runs', 'renders', 'accesses_field', 'overrides', 'decorates', 'handles_route')
),
reached (caller_node, node) AS (
    SELECT DISTINCT caller_node, caller_node FROM places
    UNION
    SELECT caller_node, dependent FROM reached JOIN steps ON used = node
),
served AS MATERIALIZED (
    SELECT routes.*, hash(routes.repo, node_id) AS node FROM routes JOIN nodes ON node_hash = route_hash WHERE NOT routes.is_test
),
ways AS (
    SELECT places.repo, caller_hash, places.path, places.line, served.repo AS route_repo, method, url
    FROM places JOIN reached USING (caller_node) JOIN served USING (node)
    UNION
    -- An anonymous handler has no node of its own.
    SELECT places.repo, caller_hash, places.path, places.line, served.repo, method, url
    FROM places JOIN served ON handler_hash = caller_hash AND places.line BETWEEN handler_start_line AND handler_end_line
),
listed AS (
    SELECT caller_hash, path, line, list_sort(list(if(route_repo = repo, '', route_repo || ': ') || method || ' ' || url)) AS routes
    FROM ways GROUP BY ALL
)
SELECT repo, advisory, ecosystem, name, version, function, path, line, caller, is_test, is_certain,
       coalesce(routes, []) AS routes, caller_hash, wanted
FROM places LEFT JOIN listed USING (caller_hash, path, line);
COMMENT ON VIEW exposure_sites IS 'Where the code uses a function that an advisory names, and the routes that reach that place. Calls inside other libraries are not seen.';
COMMENT ON COLUMN exposure_sites.repo IS 'The repository''s name in this lake.';
COMMENT ON COLUMN exposure_sites.advisory IS 'The advisory''s id.';
COMMENT ON COLUMN exposure_sites.ecosystem IS 'The purl type, such as `npm`.';
COMMENT ON COLUMN exposure_sites.name IS 'The package.';
COMMENT ON COLUMN exposure_sites.version IS 'Its version, if one is pinned.';
COMMENT ON COLUMN exposure_sites.function IS 'The affected function.';
COMMENT ON COLUMN exposure_sites.path IS 'The file that uses it.';
COMMENT ON COLUMN exposure_sites.line IS 'The line.';
COMMENT ON COLUMN exposure_sites.caller IS 'The symbol that uses it; for top-level code, its file.';
COMMENT ON COLUMN exposure_sites.is_test IS 'Whether that is test code.';
COMMENT ON COLUMN exposure_sites.is_certain IS 'False if only the last part of the name fits, and the receiver''s type is not known.';
COMMENT ON COLUMN exposure_sites.routes IS 'The routes from which edges lead here, such as `GET /items`; another repository''s start with its name.';
COMMENT ON COLUMN exposure_sites.caller_hash IS 'The caller''s node.';
COMMENT ON COLUMN exposure_sites.wanted IS 'As in `advisory_comparisons`.';
