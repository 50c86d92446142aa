-- Which packages are imported, but not declared? An `indirect` one works only while another package needs it.
SELECT repo, ecosystem, coalesce(name, module) AS package, status, basis, count(DISTINCT path) AS using_files,
       min((path, line))[1] AS path, min((path, line))[2] AS line
FROM package_uses
WHERE status <> 'declared'
GROUP BY repo, ecosystem, package, status, basis
ORDER BY basis = 'guess', status DESC, repo, ecosystem, package;
