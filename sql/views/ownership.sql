CREATE OR REPLACE VIEW ownership AS
WITH people AS (
    SELECT source_hash AS node_hash,
           list(DISTINCT person.symbol ORDER BY person.symbol) FILTER (edge_type = 'owned_by') AS owners,
           min(person.name) FILTER (edge_type = 'authored_by') AS author,
           min(person.symbol) FILTER (edge_type = 'authored_by') AS author_email
    FROM edges JOIN nodes AS person ON person.node_hash = target_hash
    WHERE edge_type IN ('owned_by', 'authored_by')
    GROUP BY source_hash
)
SELECT repo, path, coalesce(owners, []) AS owners, author, author_email, end_line AS lines, is_test
FROM nodes LEFT JOIN people USING (node_hash)
WHERE kind = 'file';
COMMENT ON VIEW ownership IS 'Each indexed file with its owners by CODEOWNERS and its main author by `git blame`.';
COMMENT ON COLUMN ownership.repo IS 'The repository''s name in this lake.';
COMMENT ON COLUMN ownership.path IS 'The file, relative to the repository''s root.';
COMMENT ON COLUMN ownership.owners IS 'Its teams and users; empty if no rule names any.';
COMMENT ON COLUMN ownership.author IS 'Who last changed most of its lines; null without blame.';
COMMENT ON COLUMN ownership.author_email IS 'That author''s address.';
COMMENT ON COLUMN ownership.lines IS 'Its length in lines.';
COMMENT ON COLUMN ownership.is_test IS 'Whether it is test code.';
