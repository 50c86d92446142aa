CREATE OR REPLACE MACRO exposed_files() AS TABLE
WITH exposed AS MATERIALIZED (FROM advisory_matches())
SELECT DISTINCT exposed.repo, exposed.ecosystem, exposed.name, wanted, advisory, path
FROM exposed JOIN external_packages AS used
  ON used.repo = exposed.repo AND used.ecosystem = exposed.ecosystem AND used.name = exposed.name
WHERE list_has_any(used.manifests, exposed.manifests) AND coalesce(used.version = exposed.version, true)
  AND (modules = [] OR list_contains(modules, module))
UNION
-- Go's standard library is in no `external_packages`. A `go.mod` sets its version for all files below it.
SELECT listed.repo, ecosystem, listed.name, wanted, advisory, path
FROM (SELECT *, unnest(modules) AS module FROM exposed WHERE ecosystem = 'golang' AND name = 'stdlib') AS listed
JOIN (
    SELECT DISTINCT nodes.repo, split_part(symbol, '.', 1) AS module, edges.path
    FROM nodes JOIN edges ON target_hash = node_hash WHERE kind = 'external' AND language = 'go'
) USING (repo, module)
WHERE len(list_filter(manifests, lambda manifest: prefix(path, regexp_replace(manifest, '[^/]*$', '')))) > 0;
COMMENT ON MACRO TABLE exposed_files IS 'For each of the `advisory_matches`, the files that use that version of the package; in Go, one of the import paths that the advisory names.';
