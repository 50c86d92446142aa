CREATE OR REPLACE VIEW repository_links AS
SELECT links.repo, provider.repo AS provider, ecosystem, provided.name, requirement, version, manifests,
       count(*) AS uses, count(DISTINCT link.path) AS using_files
FROM linked_edges AS links
JOIN $visible('cross_repo_edges') AS link ON link.edge_hash = link_hash
JOIN nodes AS provider ON provider.node_hash = if(link.edge_type = 'decorates', source_hash, target_hash)
LEFT JOIN external_packages AS provided ON provided.node_hash = external_hash AND provided.path = link.path
GROUP BY ALL;
COMMENT ON VIEW repository_links IS 'Which repository uses which other, and the version of it that the user pins. The links lead to the provider''s current build, whatever that version is.';
COMMENT ON COLUMN repository_links.repo IS 'The repository''s name in this lake.';
COMMENT ON COLUMN repository_links.provider IS 'The repository that it uses.';
COMMENT ON COLUMN repository_links.ecosystem IS 'The purl type of the package by which it does.';
COMMENT ON COLUMN repository_links.name IS 'That package; null if it is not known.';
COMMENT ON COLUMN repository_links.requirement IS 'What the manifest asks for.';
COMMENT ON COLUMN repository_links.version IS 'The version that is pinned; null if none is, or several are.';
COMMENT ON COLUMN repository_links.manifests IS 'The manifests and lock files that name the package.';
COMMENT ON COLUMN repository_links.uses IS 'The edges that lead into the provider.';
COMMENT ON COLUMN repository_links.using_files IS 'The files that they are written in.';
