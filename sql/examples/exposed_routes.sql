-- Which routes reach a function that an advisory names? These are the first to fix; a route that is not here is not shown to be safe.
SELECT repo, unnest(routes) AS route, advisory, name, version, function, path, line, is_certain
FROM exposure_sites
ORDER BY is_certain DESC, repo, route, advisory, path, line;
