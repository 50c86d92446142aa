CREATE OR REPLACE VIEW package_uses AS
SELECT edges.repo, edges.path, edges.line, user_node.symbol AS used_by, user_node.is_test, edge_type,
       external.symbol, module, ecosystem, provided.name, status, basis, requirement, version, manifests,
       user_node.node_hash AS user_hash, provided.node_hash AS external_hash
FROM edges
JOIN external_packages AS provided
  ON provided.node_hash = if(edge_type = 'decorates', source_hash, target_hash) AND provided.path = edges.path
JOIN nodes AS external ON external.node_hash = provided.node_hash
JOIN nodes AS user_node ON user_node.node_hash = if(edge_type = 'decorates', target_hash, source_hash);
COMMENT ON VIEW package_uses IS 'Each edge to a name from a package, with that package and its version.';
COMMENT ON COLUMN package_uses.repo IS 'The repository''s name in this lake.';
COMMENT ON COLUMN package_uses.path IS 'The file of the edge''s first site.';
COMMENT ON COLUMN package_uses.line IS 'The line of that site.';
COMMENT ON COLUMN package_uses.used_by IS 'The symbol that uses the name; for top-level code, its file.';
COMMENT ON COLUMN package_uses.is_test IS 'Whether that is test code.';
COMMENT ON COLUMN package_uses.edge_type IS 'How it is used, such as `imports` or `calls`.';
COMMENT ON COLUMN package_uses.symbol IS 'The external name, such as `yaml.safe_load`.';
COMMENT ON COLUMN package_uses.module IS 'The leading part of the name that decides its package.';
COMMENT ON COLUMN package_uses.ecosystem IS 'The purl type, such as `npm`.';
COMMENT ON COLUMN package_uses.name IS 'The package; null if it is not known.';
COMMENT ON COLUMN package_uses.status IS '`declared`, `indirect` or `undeclared`, as in `external_packages`.';
COMMENT ON COLUMN package_uses.basis IS '`exact`, `known` or `guess`, as in `external_packages`.';
COMMENT ON COLUMN package_uses.requirement IS 'What the nearest manifest asks for.';
COMMENT ON COLUMN package_uses.version IS 'The version that the file gets, if exactly one is pinned.';
COMMENT ON COLUMN package_uses.manifests IS 'The manifests and lock files that name the package and hold here.';
COMMENT ON COLUMN package_uses.user_hash IS 'The node that uses the name.';
COMMENT ON COLUMN package_uses.external_hash IS 'The external node.';
