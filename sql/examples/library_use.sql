-- Which library functions do we use most? These are what an upgrade has to keep working.
SELECT repo, callee, count(*) AS calling_symbols, count(DISTINCT path) AS calling_files,
       nullif(callee_repo, repo) AS provider, callee_path
FROM calls
WHERE (callee_kind = 'external' OR callee_repo <> repo) AND NOT is_test AND NOT regexp_matches(callee, '^(builtins|java\.lang)\.')
GROUP BY ALL
ORDER BY calling_files DESC, calling_symbols DESC, callee, repo, provider, callee_path
LIMIT 20;
