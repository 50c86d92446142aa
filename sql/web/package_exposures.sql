SELECT repo, version, advisory, aliases, severity, summary, fixed_version, doubt, evidence,
       call_sites[:20] AS call_sites, routes[:20] AS routes, count(*) OVER () AS total
FROM exposures WHERE ecosystem = $ecosystem AND name = $name
ORDER BY doubt IS NOT NULL, list_position(['called', 'may_be_called', 'imported', 'not_seen'], evidence), advisory, repo, version
LIMIT $limit;
