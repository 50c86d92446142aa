CREATE OR REPLACE VIEW exposures AS
WITH doubted AS (SELECT repo, ecosystem, list(path) AS paths FROM import_doubts() WHERE doubt IS NOT NULL GROUP BY ALL),
imported AS (SELECT repo, ecosystem, name, wanted, advisory, count(*) AS importing_files FROM exposed_files() GROUP BY ALL),
called AS (
    SELECT repo, ecosystem, name, wanted, advisory, bool_or(is_certain) AS is_certain,
           list(DISTINCT {path: path, line: line} ORDER BY {path: path, line: line}) AS places,
           list_sort(list_distinct(flatten(list(routes)))) AS routes
    FROM exposure_sites GROUP BY ALL
)
SELECT matched.repo, ecosystem, name, version, advisory, fixed_version, matched.doubt,
       CASE WHEN is_certain THEN 'called' WHEN NOT is_certain THEN 'may_be_called' WHEN importing_files > 0 THEN 'imported' ELSE 'not_seen' END AS evidence,
       CASE WHEN importing_files > 0 THEN true WHEN list_has_any(doubted.paths, manifests) IS NOT TRUE THEN false END AS is_imported,
       if(functions = [], NULL, list_transform(coalesce(places, []), lambda place: place.path || ':' || place.line)) AS call_sites,
       if(functions = [], NULL, coalesce(routes, [])) AS routes,
       severity, summary, aliases, requirement, is_direct, scopes, manifests
FROM advisory_matches() AS matched
LEFT JOIN doubted USING (repo, ecosystem)
LEFT JOIN imported USING (repo, ecosystem, name, wanted, advisory)
LEFT JOIN called USING (repo, ecosystem, name, wanted, advisory)
JOIN (SELECT * EXCLUDE (repo) FROM advisories) USING (advisory);
COMMENT ON VIEW exposures IS 'Each loaded advisory with each version of a package in a repository that it affects or may affect. No row says that something is safe.';
COMMENT ON COLUMN exposures.repo IS 'The repository''s name in this lake.';
COMMENT ON COLUMN exposures.ecosystem IS 'The purl type, such as `npm`.';
COMMENT ON COLUMN exposures.name IS 'The package.';
COMMENT ON COLUMN exposures.version IS 'The version that gets installed; null if none is pinned.';
COMMENT ON COLUMN exposures.advisory IS 'The advisory''s id.';
COMMENT ON COLUMN exposures.fixed_version IS 'The first later version that is not affected; null if the advisory names none.';
COMMENT ON COLUMN exposures.doubt IS 'Null if the version is affected. Else why that is not known: `unpinned`, `incomparable`, `fork`, `not_compared`, or `constraint` if nothing shows that it is installed.';
COMMENT ON COLUMN exposures.evidence IS 'The most that the code shows: `called`, `may_be_called`, `imported` or `not_seen`. Another package may still call it.';
COMMENT ON COLUMN exposures.is_imported IS 'Whether the repository''s own code imports the package, or in Go an affected part of it; null if an import may be unseen.';
COMMENT ON COLUMN exposures.call_sites IS '`path:line` of each use of an affected function; null if the advisory names none.';
COMMENT ON COLUMN exposures.routes IS 'The routes that reach those sites; null if the advisory names no functions.';
COMMENT ON COLUMN exposures.severity IS 'As in `advisories`.';
COMMENT ON COLUMN exposures.summary IS 'The advisory''s title.';
COMMENT ON COLUMN exposures.aliases IS 'Its ids in other databases.';
COMMENT ON COLUMN exposures.requirement IS 'What the project asks for.';
COMMENT ON COLUMN exposures.is_direct IS 'Whether the project itself asks for the package.';
COMMENT ON COLUMN exposures.scopes IS 'Its scopes, such as `runtime` and `dev`.';
COMMENT ON COLUMN exposures.manifests IS 'The manifests and lock files that give this version.';
