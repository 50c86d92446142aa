CREATE OR REPLACE MACRO dependents(seeds, max_depth, min_confidence, max_doubt := 1, first_state := 0, repos := NULL::VARCHAR[]) AS TABLE
-- A node is reached in one of four states. An arc starts only from the states up to its `needs`, and one that `gives` 0 keeps the state.
--   0  changed: a seed, or a subtype or override of one. This alone concerns code that only names it as a type.
--   1  reached: it runs what changed.
--   2  indirect: it does not run what changed itself. It is an overridden method, which a direct call such as `super().save()`
--      runs without the override, or a template with a form.
--   3  delegated: it is listed, and the change goes on from the variable or route that it declares. Going on from it is unlikely.
WITH RECURSIVE arcs AS MATERIALIZED (
    FROM dependency_arcs(repos := repos) WHERE confidence >= min_confidence AND doubt <= max_doubt
),
reached(node, state, doubt, depth, repo, node_id, step) USING KEY (node, state, doubt) AS (
    SELECT DISTINCT hash(seed.repo::VARCHAR, seed.node_id::INTEGER), first_state::INTEGER, 0, 0, seed.repo::VARCHAR,
           seed.node_id::INTEGER,
           NULL::STRUCT(rank DOUBLE, via_repo VARCHAR, via_id INTEGER, edge_type VARCHAR, path VARCHAR, line INTEGER)
    FROM (SELECT unnest(seeds) AS seed)
    -- DuckDB 1.4 refuses UNION ALL here. No key comes twice, so the two mean the same.
    UNION
    SELECT next.node, next.state, next.doubt, min(next.depth), any_value(next.repo), any_value(next.node_id), min(next.step)
    FROM (
        -- A node without an id stands for a name. It adds no depth, and passes on where it was reached from.
        SELECT dependent AS node, if(gives = 0, if(state = 3, 1, state), gives) AS state, greatest(front.doubt, arc.doubt, if(state = 3, 2, 0)) AS doubt,
               depth + (arc.node_id IS NOT NULL)::INTEGER AS depth, arc.repo, arc.node_id, {
                   rank: -confidence, via_repo: if(front.node_id IS NULL, step.via_repo, front.repo),
                   via_id: coalesce(front.node_id, step.via_id), edge_type: edge_type, path: path, line: line
               } AS step
        -- A plain join would hash all the arcs; `IN` hashes only the frontier.
        FROM (FROM arcs WHERE used IN (SELECT node FROM reached WHERE depth < max_depth)) AS arc
        JOIN reached AS front ON used = front.node
        WHERE (state <= needs OR state = 3 AND needs > 0 AND max_doubt = 2) AND depth < max_depth
    ) AS next
    ANTI JOIN recurring.reached AS seen ON seen.node = next.node AND seen.state <= next.state AND seen.doubt <= next.doubt
    GROUP BY next.node, next.state, next.doubt
)
SELECT repo, node_id, depth, step.via_repo, step.via_id, step.edge_type, -step.rank AS confidence,
       step.path || ':' || step.line AS site, doubt > 0 AS possible, bool_and(state = 2) OVER (PARTITION BY node) AS is_indirect
FROM reached WHERE node_id IS NOT NULL
QUALIFY row_number() OVER (PARTITION BY node ORDER BY doubt, depth, state) = 1;
COMMENT ON MACRO TABLE dependents IS 'Breadth first from a list of {repo, node_id} to all that depends on them. Each node comes once: by edges alone if it can, and then at its least depth.';
