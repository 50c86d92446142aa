CREATE OR REPLACE MACRO path(origin, goal, max_depth := 32, min_confidence := 0) AS TABLE
FROM path_between(seeds_named(origin), seeds_named(goal), max_depth, min_confidence);
COMMENT ON MACRO TABLE path IS 'A shortest chain by which one name depends on another: a row for each node, with its edge to the next.';
