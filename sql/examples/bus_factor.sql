-- Which folders depend on one person? The share is of the folder's lines, in files that they are the main author of.
WITH written AS (
    SELECT repo, if(contains(path, '/'), regexp_replace(path, '/[^/]*$', ''), '.') AS folder, author_email,
           min(author) AS author, sum(lines) AS lines
    FROM ownership WHERE author IS NOT NULL AND NOT is_test GROUP BY ALL
)
SELECT repo, folder, author, lines, round(lines / sum(lines) OVER (PARTITION BY repo, folder), 2) AS share
FROM written
QUALIFY share >= 0.8
ORDER BY lines DESC, repo, folder;
