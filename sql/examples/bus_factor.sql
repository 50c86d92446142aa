-- Which folders depend on one person? The share is of the folder's lines outside tests, as git blame gives them.
WITH written AS (
    SELECT repo, if(contains(path, '/'), regexp_replace(path, '/[^/]*$', ''), '.') AS folder, author_email,
           min(author) AS author, sum(lines) AS lines
    FROM file_authors SEMI JOIN (FROM nodes WHERE kind = 'file' AND NOT is_test) USING (repo, path)
    GROUP BY ALL
)
SELECT repo, folder, author, lines, round(lines / sum(lines) OVER (PARTITION BY repo, folder), 2) AS share
FROM written
QUALIFY share >= 0.8
ORDER BY lines DESC, repo, folder;
