-- Which files changed most in the 90 days up to each repository's last commit, and how many people changed them?
WITH recent AS (FROM commits QUALIFY committed_at > max(committed_at) OVER (PARTITION BY repo) - INTERVAL 90 DAY),
churn AS (
    SELECT repo, path, count(*) AS commit_count, count(DISTINCT author_email) AS authors, sum(added + removed) AS changed_lines
    FROM file_changes JOIN recent USING (repo, "commit") GROUP BY ALL
)
SELECT repo, path, lines, commit_count, authors, changed_lines
FROM churn JOIN files USING (repo, path)
ORDER BY commit_count DESC, changed_lines DESC, repo, path
LIMIT 20;
