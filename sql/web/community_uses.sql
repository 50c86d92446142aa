SELECT source_community::VARCHAR AS source, target_community::VARCHAR AS target, edge_count AS uses
FROM community_links WHERE repo = $repo
ORDER BY uses DESC, source_community, target_community;
