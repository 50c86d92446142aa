-- Which library functions do we use most? These are what an upgrade has to keep working.
SELECT repo, callee, count(*) AS calling_symbols, count(DISTINCT path) AS calling_files
FROM calls
WHERE callee_kind = 'external' AND NOT is_test AND NOT regexp_matches(callee, '^(builtins|java\.lang)\.')
GROUP BY ALL
ORDER BY calling_files DESC, calling_symbols DESC, callee, repo
LIMIT 20;
