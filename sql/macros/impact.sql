CREATE OR REPLACE MACRO impact(wanted, max_depth := 3, min_confidence := 0) AS TABLE
FROM impact_of(seeds_named(wanted), min_confidence)
WHERE depth > 0 AND (depth <= max_depth OR is_test OR kind IN ('route', 'page'));
COMMENT ON MACRO TABLE impact IS 'What a change to the nodes of a name may reach: code up to `max_depth`, and tests, routes and pages at any depth. A row is `possible` if a step to it has no edge.';
