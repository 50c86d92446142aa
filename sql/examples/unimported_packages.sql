-- Which packages are declared, but never imported? A server, driver or plug-in may still be needed, so check before removing one.
SELECT repo, path, ecosystem, name, scope, doubt
FROM dependency_usage
WHERE is_imported IS NOT TRUE AND scope IS DISTINCT FROM 'dev' AND scope IS DISTINCT FROM 'build'
ORDER BY doubt NULLS FIRST, repo, path, name;
