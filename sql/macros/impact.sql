CREATE OR REPLACE MACRO impact(wanted, max_depth := 3, min_confidence := 0) AS TABLE
WITH walked AS (FROM dependents(seeds_named(wanted), max_depth, min_confidence))
FROM with_names('walked') WHERE depth > 0;
COMMENT ON MACRO TABLE impact IS 'What a change to the nodes of a name may reach, through overrides and across repositories.';
