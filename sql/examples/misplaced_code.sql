-- Which definitions are used against the rules from the most files? Moving one of them mends the most.
SELECT target_repo, target_path, target, count(DISTINCT (repo, path)) AS using_files,
       list(DISTINCT rule ORDER BY rule) AS broken_rules
FROM violations
WHERE target_path IS NOT NULL AND edge_type <> 'imports'
GROUP BY ALL
ORDER BY using_files DESC, target_repo, target_path, target
LIMIT 20;
