CREATE OR REPLACE MACRO edges_at(as_of) AS TABLE
SELECT repo, stored.* EXCLUDE (repo, build)
FROM $stored('edges') AS stored SEMI JOIN builds_at(as_of) USING (repo, build);
COMMENT ON MACRO TABLE edges_at IS 'The edges of each repository''s own build as of a day.';
