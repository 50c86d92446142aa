CREATE OR REPLACE VIEW co_changes AS
WITH touched AS (
    SELECT DISTINCT repo, "commit", path
    FROM (FROM file_changes QUALIFY count(*) OVER (PARTITION BY repo, "commit") <= 30)
    SEMI JOIN files USING (repo, path)
),
counted AS (FROM touched SELECT *, count(*) OVER (PARTITION BY repo, path) AS commit_count),
pairs AS (
    SELECT repo, one.path, other.path AS other_path, count(*) AS shared_commits, min(one.commit_count) AS commit_count
    FROM counted AS one JOIN touched AS other USING (repo, "commit")
    WHERE one.path <> other.path GROUP BY ALL HAVING count(*) >= 2
),
-- These types say who wrote the code or what it resembles, not that one file depends on the other.
links AS (
    SELECT source.repo, least(source.path, target.path) AS first_path, greatest(source.path, target.path) AS second_path,
           -- In WHERE, this would be a join condition, by which DuckDB may pair all nodes of a repository.
           list_sort(list(DISTINCT edge_type) FILTER (source.repo = target.repo AND source.path <> target.path)) AS edge_types
    FROM edges
    JOIN nodes AS source ON source.node_hash = source_hash
    JOIN nodes AS target ON target.node_hash = target_hash
    WHERE edge_type NOT IN ('authored_by', 'owned_by', 'similar_to', 'co_tested_with')
    GROUP BY ALL
),
in_graph AS (SELECT repo, path FROM files WHERE status IN ('indexed', 'partial') AND language NOT IN ('lockfile', 'manifest'))
SELECT pairs.repo, pairs.path, other_path, shared_commits, commit_count,
       round(shared_commits / commit_count, 3) AS share,
       CASE WHEN edge_types IS NOT NULL THEN true WHEN one.path IS NOT NULL AND other.path IS NOT NULL THEN false END AS has_edge,
       coalesce(edge_types, []) AS edge_types
FROM pairs
LEFT JOIN links ON links.repo = pairs.repo
     AND first_path = least(pairs.path, other_path) AND second_path = greatest(pairs.path, other_path)
LEFT JOIN in_graph AS one ON one.repo = pairs.repo AND one.path = pairs.path
LEFT JOIN in_graph AS other ON other.repo = pairs.repo AND other.path = other_path;
COMMENT ON VIEW co_changes IS 'Pairs of present files that two or more commits changed together, once in each order. Commits of over 30 files are left out.';
COMMENT ON COLUMN co_changes.repo IS 'The repository''s name in this lake.';
COMMENT ON COLUMN co_changes.path IS 'One file.';
COMMENT ON COLUMN co_changes.other_path IS 'The file that changes with it.';
COMMENT ON COLUMN co_changes.shared_commits IS 'The commits that changed both.';
COMMENT ON COLUMN co_changes.commit_count IS 'The commits that changed `path`.';
COMMENT ON COLUMN co_changes.share IS '`shared_commits` divided by `commit_count`.';
COMMENT ON COLUMN co_changes.has_edge IS 'Whether an edge joins the two files, in either direction; null if one of them is not in the graph.';
COMMENT ON COLUMN co_changes.edge_types IS 'The types of those edges.';
