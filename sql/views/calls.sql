CREATE OR REPLACE VIEW calls AS
SELECT edges.repo, source.symbol AS caller, edges.path, edges.line, source.is_test,
       target.symbol AS callee, target.kind AS callee_kind, target.repo AS callee_repo, target.path AS callee_path,
       target.start_line AS callee_line, provenance, confidence, source_hash, target_hash
FROM edges
ANTI JOIN (
    SELECT edge_hash FROM $visible('linked_edges')
    UNION ALL
    -- Release 0.1.0 stored no `linked_edges`. There, an edge and its link are known by the site that they share.
    SELECT edge_hash FROM $visible('sites')
    SEMI JOIN (FROM $visible('cross_repo_sites') ANTI JOIN $visible('linked_edges') USING (repo)) USING (repo, path, line, col)
) USING (edge_hash)
JOIN nodes AS source ON source.node_hash = source_hash
JOIN nodes AS target ON target.node_hash = target_hash
WHERE edge_type = 'calls';
COMMENT ON VIEW calls IS 'One row for each caller and callee, with the names of both. A call into another repository leads to the provider.';
COMMENT ON COLUMN calls.repo IS 'The repository''s name in this lake.';
COMMENT ON COLUMN calls.caller IS 'The symbol that calls; for top-level code, its file.';
COMMENT ON COLUMN calls.path IS 'The file of the first call.';
COMMENT ON COLUMN calls.line IS 'The line of the first call.';
COMMENT ON COLUMN calls.is_test IS 'Whether the caller is test code.';
COMMENT ON COLUMN calls.callee IS 'The symbol that is called.';
COMMENT ON COLUMN calls.callee_kind IS 'Its kind; `external` if no repository in the lake is known to define it.';
COMMENT ON COLUMN calls.callee_repo IS 'The repository of its node.';
COMMENT ON COLUMN calls.callee_path IS 'The file that defines it; null if it is external.';
COMMENT ON COLUMN calls.callee_line IS 'Its first line.';
COMMENT ON COLUMN calls.provenance IS 'How the edge was found.';
COMMENT ON COLUMN calls.confidence IS 'How sure the evidence is, from 0 to 1.';
COMMENT ON COLUMN calls.source_hash IS 'The caller''s node.';
COMMENT ON COLUMN calls.target_hash IS 'The callee''s node.';
