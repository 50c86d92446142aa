CREATE OR REPLACE MACRO impact_of(seeds, min_confidence, max_doubt := 1, repos := NULL::VARCHAR[]) AS TABLE
WITH walked AS MATERIALIZED (FROM dependents(seeds, 2147483647, min_confidence, max_doubt := max_doubt, repos := repos))
SELECT named.*, possible FROM with_names('walked') AS named JOIN walked USING (repo, node_id)
ORDER BY possible, named.depth, is_test, repo, node_id;
COMMENT ON MACRO TABLE impact_of IS 'A list of {repo, node_id} and all that depends on them, at any depth.';
