CREATE OR REPLACE MACRO dependency_arcs() AS TABLE
SELECT *, hash(repo, node_id) AS dependent, false AS is_possible FROM edge_arcs()
UNION ALL BY NAME
SELECT *, hash(repo, node_id) AS dependent, 1 AS needs, 1 AS gives FROM member_arcs()
UNION ALL BY NAME
SELECT *, 0.5 AS confidence, 1 AS needs, true AS is_possible FROM name_arcs();
COMMENT ON MACRO TABLE dependency_arcs IS 'Each step that a change can take, from `used` to `dependent`, which are hashes of a repo and a node_id. A possible step has no edge.';
