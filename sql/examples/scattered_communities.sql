-- Which code belongs together but lives in several folders? No rows before `codelake report` or the asset has run.
SELECT communities.repo, communities.name, size,
       list_sort(list(DISTINCT if(contains(nodes.path, '/'), regexp_replace(nodes.path, '/[^/]*$', ''), '.'))) AS folders
FROM community_members JOIN nodes USING (repo, node_hash) LEFT JOIN communities USING (repo, community)
GROUP BY ALL
HAVING len(folders) > 1
ORDER BY len(folders) DESC, size DESC, 1, 2;
