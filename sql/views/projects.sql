CREATE OR REPLACE VIEW projects AS
SELECT project, repo, linked_build, build AS current_build,
       bool_or(linked_build IS DISTINCT FROM build) OVER (PARTITION BY project) AS is_outdated
FROM project_members LEFT JOIN (SELECT repo, build FROM refs WHERE kind = 'current') USING (repo);
COMMENT ON VIEW projects IS 'One row for each repository of each linked project.';
COMMENT ON COLUMN projects.project IS 'The project''s name.';
COMMENT ON COLUMN projects.repo IS 'The repository''s name in this lake.';
COMMENT ON COLUMN projects.linked_build IS 'The build that the project was last linked from.';
COMMENT ON COLUMN projects.current_build IS 'The repository''s current build.';
COMMENT ON COLUMN projects.is_outdated IS 'Whether any repository of the project has moved on since.';
