-- Who uses our own libraries, and at which version?
SELECT provider, name, version, requirement, repo, using_files
FROM repository_links
ORDER BY provider, name, version, repo;
