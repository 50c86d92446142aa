-- Which files were mostly written by people who made no commit in the repository's last year?
WITH active AS (
    SELECT repo, author_email FROM commits
    QUALIFY authored_at > max(committed_at) OVER (PARTITION BY repo) - INTERVAL 1 YEAR
),
orphaned AS (SELECT repo, path, sum(lines) AS orphaned_lines FROM file_authors ANTI JOIN active USING (repo, author_email) GROUP BY ALL)
SELECT repo, path, orphaned_lines, round(orphaned_lines / lines, 2) AS share
FROM orphaned JOIN files USING (repo, path)
WHERE orphaned_lines > lines / 2
ORDER BY orphaned_lines DESC, repo, path
LIMIT 20;
