-- Which files have no owner in CODEOWNERS, and who wrote most of each?
SELECT repo, path, lines, author
FROM ownership
WHERE owners = [] AND NOT is_test
ORDER BY lines DESC, repo, path;
