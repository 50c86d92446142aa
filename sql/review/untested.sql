-- Unread code that people wrote may be a test. Generated code is none, and a note counts it.
WITH written AS (
    SELECT DISTINCT unnest(may_use) AS language FROM unread_sources() JOIN files USING (repo, path)
    WHERE repo = $repo AND NOT prefix(coalesce(reason, ''), 'generated')
)
SELECT u.symbol, u.kind, u.path, line, has_possible_chain OR may_be_reached AND program_of(language) IN (FROM written) AS possibly_reached
FROM (FROM untested_symbols WHERE repo = $repo AND node_hash IN (SELECT unnest($hashes))) AS u JOIN nodes USING (repo, node_hash)
ORDER BY possibly_reached, u.path, line;
