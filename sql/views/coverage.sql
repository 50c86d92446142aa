CREATE OR REPLACE VIEW coverage AS
WITH by_status AS (
    SELECT repo,
           count(*) FILTER (status = 'indexed') AS indexed, count(*) FILTER (status = 'partial') AS partial,
           count(*) FILTER (status = 'skipped') AS skipped, count(*) FILTER (status = 'failed') AS failed
    FROM files GROUP BY repo
),
-- A reference to another repository has a site at its external node, besides its link or its row of `unresolved`.
placed AS (
    SELECT repo, sum(weight) AS found FROM (
        SELECT repo, 1 AS weight FROM sites
        UNION ALL SELECT repo, -1 FROM $visible('cross_repo_sites')
        UNION ALL SELECT repo, -1 FROM $visible('cross_repo_unresolved')
    ) GROUP BY repo
),
missed AS (SELECT repo, count(*) AS lost FROM unresolved WHERE reason <> 'outline' GROUP BY repo),
unread AS (
    SELECT repo, count(*) FILTER (NOT is_outlined) AS files, count(*) FILTER (is_outlined) AS outlined FROM unread_sources() GROUP BY repo
)
SELECT repo, indexed, partial, skipped, failed, coalesce(lost, 0) AS unresolved,
       round(found / (found + coalesce(lost, 0)), 3) AS resolved_share, coalesce(unread.files, 0) AS unread_source,
       coalesce(outlined, 0) AS outline_source
FROM by_status LEFT JOIN placed USING (repo) LEFT JOIN missed USING (repo) LEFT JOIN unread USING (repo);
COMMENT ON VIEW coverage IS 'How much of each repository is in the graph.';
COMMENT ON COLUMN coverage.repo IS 'The repository''s name in this lake.';
COMMENT ON COLUMN coverage.indexed IS 'Files read in full.';
COMMENT ON COLUMN coverage.partial IS 'Files read in spite of syntax errors.';
COMMENT ON COLUMN coverage.skipped IS 'Files and folders left out on purpose.';
COMMENT ON COLUMN coverage.failed IS 'Files that could not be read.';
COMMENT ON COLUMN coverage.unresolved IS 'References without an edge, but for the calls of the outline tier.';
COMMENT ON COLUMN coverage.resolved_share IS 'The share of references that have an edge.';
COMMENT ON COLUMN coverage.unread_source IS 'Source files that are not in the graph: in a language that no extractor reads, too large, generated, or failed.';
COMMENT ON COLUMN coverage.outline_source IS 'Source files of the outline tier, whose calls are not resolved. `language_coverage` has each language''s tier.';
