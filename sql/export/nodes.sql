-- The nodes that selection.sql chose.
SELECT node_hash AS id, nodes.repo, name, symbol, qualified_name, kind, language, path, start_line AS line, is_test,
       community
FROM nodes LEFT JOIN community_members USING (node_hash)
WHERE node_hash IN (SELECT source_hash FROM exported UNION SELECT target_hash FROM exported)
ORDER BY nodes.repo, path, line, symbol, id;
