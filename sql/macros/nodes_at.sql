CREATE OR REPLACE MACRO nodes_at(as_of) AS TABLE
SELECT repo, stored.* EXCLUDE (repo, build)
FROM $stored('nodes') AS stored SEMI JOIN builds_at(as_of) USING (repo, build);
COMMENT ON MACRO TABLE nodes_at IS 'The nodes of each repository''s own build as of a day.';
