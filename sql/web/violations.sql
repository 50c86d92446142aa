SELECT repo, rule, path, line, message, target_repo, target_path, count(*) OVER () AS total
FROM violations
WHERE status = 'violated' AND $repo IN ('', repo) AND $rule IN ('', rule)
  AND contains(lower(concat_ws(' ', path, message)), $containing)
ORDER BY rule, repo, path, line, message
LIMIT $limit OFFSET $offset;
