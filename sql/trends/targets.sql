-- The nodes that a call of the symbol has led to on any day: its own, its constructors, and its names in other repositories.
WITH known AS NOT MATERIALIZED (
    SELECT repo, node_hash, package, symbol, name, kind, language, replace(qualified_name, '::', '.') AS dotted
    FROM $timeline('nodes')
),
wanted AS MATERIALIZED (SELECT DISTINCT * FROM known WHERE node_hash = $node_hash),
own AS MATERIALIZED (
    SELECT node_hash FROM wanted
    UNION
    SELECT member.node_hash
    FROM (FROM known WHERE kind = 'constructor' OR kind = 'method' AND list_contains($constructors, language || ' ' || name)) AS member
    SEMI JOIN wanted ON wanted.repo = member.repo AND wanted.package = member.package
        AND starts_with(member.symbol, wanted.symbol || '.' || member.name)
),
-- Elsewhere it is an external node, named as it is imported. The provider's exports and today's links give those names.
imported AS (
    SELECT dotted FROM wanted
    UNION
    SELECT replace(module.name || '.' || exports.name, '::', '.') || wanted.dotted[len(holder.dotted) + 1:]
    FROM wanted
    JOIN known AS holder ON holder.repo = wanted.repo AND holder.package = wanted.package AND starts_with(wanted.dotted || '.', holder.dotted || '.')
    JOIN exports ON exports.node_hash = holder.node_hash
    JOIN exports AS module ON module.repo = exports.repo AND module.module IS NULL AND module.opens = exports.module
)
FROM own
UNION
SELECT node_hash FROM known WHERE kind = 'external' AND dotted IN (FROM imported)
UNION
SELECT external_hash FROM linked_edges JOIN $visible('cross_repo_edges') AS link ON link.edge_hash = link_hash
WHERE link.edge_type = 'calls' AND link.target_hash IN (FROM own);
