-- Who calls a function, outside tests? Put its symbol in the first line.
WITH asked (callee) AS (VALUES ('charge'))
SELECT repo, caller, path, line, callee_path
FROM calls JOIN asked USING (callee)
WHERE NOT is_test
ORDER BY repo, path, line;
