CREATE OR REPLACE MACRO dependency_arcs(repos := NULL::VARCHAR[]) AS TABLE
SELECT *, hash(repo, node_id) AS dependent, 0 AS doubt FROM edge_arcs(repos)
UNION ALL BY NAME
SELECT *, hash(repo, node_id) AS dependent FROM member_arcs(repos)
UNION ALL BY NAME
SELECT *, 0.5 AS confidence, 1 AS needs FROM name_arcs(repos);
COMMENT ON MACRO TABLE dependency_arcs IS 'Each step that a change can take in some repositories or in all, from `used` to `dependent`, which are hashes of a repo and a node_id. Its `doubt` is 0 for an edge, 1 for a step that is possible, and 2 for one that is unlikely.';
