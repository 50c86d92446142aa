CREATE OR REPLACE MACRO callers(wanted, max_depth := 1, min_confidence := 0) AS TABLE
FROM call_walk(seeds_named(wanted), false, max_depth, min_confidence);
COMMENT ON MACRO TABLE callers IS 'What calls the nodes of a name, each at its least depth, with the site of the call.';
