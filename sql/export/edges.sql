-- The edges that selection.sql chose.
SELECT source_hash AS source, target_hash AS target, edge_type, provenance, confidence, path, line
FROM edges SEMI JOIN exported USING (edge_hash)
ORDER BY repo, path, line, edge_hash;
