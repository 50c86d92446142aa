CREATE OR REPLACE MACRO edges_at(as_of) AS TABLE
SELECT * EXCLUDE (valid_from, valid_to)
FROM $timeline('edges')
WHERE valid_from <= as_of::DATE AND (valid_to IS NULL OR valid_to > as_of::DATE);
COMMENT ON MACRO TABLE edges_at IS 'The edges of each repository''s own build as of a day.';
