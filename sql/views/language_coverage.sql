CREATE OR REPLACE VIEW language_coverage AS
WITH counted AS (
    SELECT repo, language, count(*) AS files, count(*) FILTER (status IN ('indexed', 'partial')) AS files_read,
           count(*) FILTER (status = 'partial') AS partial, sum(lines)::BIGINT AS lines,
           bool_and(reason IS NOT DISTINCT FROM 'no extractor reads this kind of file') AS is_unread
    FROM files WHERE language IS NOT NULL GROUP BY ALL
)
SELECT repo, language, CASE
           WHEN is_unread THEN 'unread'
           WHEN is_outline(language) THEN 'outline'
           WHEN program_of(language) IN ('cpp', 'csharp', 'go', 'java', 'php', 'python', 'ruby', 'rust', 'swift', 'typescript')
             OR language IN ('angular', 'astro', 'erb', 'jupyter', 'razor', 'svelte', 'vue') THEN 'resolved'
           ELSE 'format'
       END AS tier, files, files_read, partial, lines
FROM counted;
COMMENT ON VIEW language_coverage IS 'How much of each language is in the graph, and how deeply it is read.';
COMMENT ON COLUMN language_coverage.repo IS 'The repository''s name in this lake.';
COMMENT ON COLUMN language_coverage.language IS 'As in `files`.';
COMMENT ON COLUMN language_coverage.tier IS '`resolved` if its calls become edges, `outline` if only its definitions and imports are read, `format` if it is not a programming language, or `unread`.';
COMMENT ON COLUMN language_coverage.files IS 'Its files, read or not.';
COMMENT ON COLUMN language_coverage.files_read IS 'Those that are `indexed` or `partial`.';
COMMENT ON COLUMN language_coverage.partial IS 'Those read in spite of syntax errors.';
COMMENT ON COLUMN language_coverage.lines IS 'The lines of the files whose lines were counted.';
