-- How many call sites did a deprecated function have at each week's end, by team? Put its qualified name in the first line.
WITH wanted (qualified_name) AS (VALUES ('payments.charge')),
-- In another repository the function is an external node, named as it is imported. The provider's exports give those
-- names, and today's links add those behind nested modules. If the provider has dropped a name, add it to the first line.
exported AS MATERIALIZED (
    SELECT repo, module AS opens, exports.name || wanted.qualified_name[len(nodes.qualified_name) + 1:] AS member
    FROM exports JOIN nodes USING (repo, node_hash)
    JOIN wanted ON starts_with(replace(wanted.qualified_name, '::', '.') || '.', replace(nodes.qualified_name, '::', '.') || '.')
),
imported AS (SELECT name || '.' || member AS qualified_name FROM exported JOIN exports USING (repo, opens) WHERE module IS NULL),
named AS (
    SELECT DISTINCT node_hash FROM nodes_history
    WHERE replace(qualified_name, '::', '.') IN (SELECT replace(qualified_name, '::', '.') FROM (FROM wanted UNION FROM imported))
),
targets AS (
    FROM named
    UNION SELECT external_hash FROM linked_edges JOIN edges ON edges.edge_hash = link_hash
    WHERE edges.edge_type = 'calls' AND target_hash IN (FROM named)
),
call_sites AS MATERIALIZED (
    SELECT repo, path, valid_from, coalesce(valid_to, 'infinity') AS valid_to FROM sites_history
    WHERE edge_hash IN (SELECT edge_hash FROM edges_history WHERE edge_type = 'calls' AND target_hash IN (FROM targets))
),
weeks AS (
    SELECT repo, date_trunc('week', day)::DATE AS week, max(day) AS day
    FROM snapshots SEMI JOIN call_sites USING (repo) WHERE day IS NOT NULL GROUP BY ALL
),
-- A file counts for each team that owned it in that week.
owners AS (
    SELECT repo, path, team, valid_from, coalesce(valid_to, 'infinity') AS valid_to
    FROM (SELECT source_hash, target_hash, valid_from, valid_to FROM edges_history WHERE edge_type = 'owned_by')
    JOIN (SELECT DISTINCT repo, path, node_hash AS source_hash FROM nodes_history WHERE kind = 'file') USING (source_hash)
    JOIN (SELECT DISTINCT symbol AS team, node_hash AS target_hash FROM nodes_history WHERE kind IN ('team', 'user')) USING (target_hash)
),
counts AS (
    SELECT weeks.repo, week, coalesce(team, '(no owner)') AS team, count(*) AS sites
    FROM weeks
    JOIN call_sites AS site ON site.repo = weeks.repo AND site.valid_from <= day AND day < site.valid_to
    LEFT JOIN owners ON (owners.repo, owners.path) = (site.repo, site.path) AND owners.valid_from <= day AND day < owners.valid_to
    GROUP BY ALL
)
SELECT repo, team, week, coalesce(sites, 0) AS sites
FROM weeks JOIN (SELECT DISTINCT repo, team FROM counts) USING (repo) LEFT JOIN counts USING (repo, team, week)
ORDER BY repo, team, week;
