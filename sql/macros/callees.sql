CREATE OR REPLACE MACRO callees(wanted, max_depth := 1, min_confidence := 0) AS TABLE
FROM call_walk(seeds_named(wanted), true, max_depth, min_confidence);
COMMENT ON MACRO TABLE callees IS 'What the nodes of a name call, each at its least depth, with the site of the call.';
