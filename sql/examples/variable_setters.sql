-- Which manifest, or code, sets the environment variable that a function reads?
SELECT
    reader.repo, variable.symbol AS variable, reads.path AS reader_path, reader.symbol AS reader,
    sets.path AS setter_path, setter.symbol AS setter
FROM edges AS reads
JOIN edges AS sets ON sets.target_hash = reads.target_hash AND sets.edge_type = 'configures'
JOIN nodes AS variable ON variable.node_hash = reads.target_hash
JOIN nodes AS reader ON reader.node_hash = reads.source_hash
JOIN nodes AS setter ON setter.node_hash = sets.source_hash
WHERE reads.edge_type = 'reads_env'
ORDER BY ALL;
