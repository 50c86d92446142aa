CREATE OR REPLACE VIEW package_dependencies AS
WITH placed AS (
    SELECT repo, node_hash, if(contains(path, '/'), regexp_replace(path, '/[^/]*$', ''), '.') AS folder
    FROM nodes WHERE path IS NOT NULL AND NOT is_test AND kind <> 'package'
)
-- In WHERE, the inequality would be a join condition, by which DuckDB may pair all nodes before it looks at the edges.
SELECT source.repo, source.folder, target.repo AS target_repo, target.folder AS target_folder,
       count(*) FILTER ((source.repo, source.folder) <> (target.repo, target.folder)) AS uses,
       count(DISTINCT edges.path) AS using_files,
       min((edges.path, edges.line))[1] AS path, min((edges.path, edges.line))[2] AS line
FROM edges
JOIN placed AS source ON source.node_hash = source_hash
JOIN placed AS target ON target.node_hash = target_hash
WHERE edge_type IN (
        'imports', 'calls', 'extends', 'implements', 'type_hint_of', 'references', 'accesses_field', 'throws', 'renders'
    )
  AND provenance NOT IN ('interface_type_hint_propagation', 'type_hint_resolved')
GROUP BY source.repo, source.folder, target.repo, target.folder
HAVING uses > 0;
COMMENT ON VIEW package_dependencies IS 'Which folder''s code uses which other folder''s. Tests and external names are left out.';
COMMENT ON COLUMN package_dependencies.repo IS 'The repository''s name in this lake.';
COMMENT ON COLUMN package_dependencies.folder IS 'The folder that depends; `.` is the root.';
COMMENT ON COLUMN package_dependencies.target_repo IS 'The repository of the folder that it depends on.';
COMMENT ON COLUMN package_dependencies.target_folder IS 'The folder that it depends on.';
COMMENT ON COLUMN package_dependencies.uses IS 'The edges from one to the other.';
COMMENT ON COLUMN package_dependencies.using_files IS 'The files that those edges are written in.';
COMMENT ON COLUMN package_dependencies.path IS 'The first of those files.';
COMMENT ON COLUMN package_dependencies.line IS 'The first line there that shows the dependency.';
