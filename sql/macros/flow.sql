CREATE OR REPLACE MACRO flow(project_name, view_name, max_depth := NULL) AS TABLE
SELECT * EXCLUDE (project, view) FROM flows
WHERE project = project_name AND view = view_name AND depth <= coalesce(max_depth, depth)
ORDER BY position;
COMMENT ON MACRO TABLE flow IS 'The `backend`, `frontend` or `full` flow of a project, in the order of its tree.';
