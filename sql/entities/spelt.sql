-- The files and definitions that each spelling could mean: the spelling is the end of their path or qualified name.
WITH spellings AS (
    SELECT spelling, replace(spelling, '::', '.') AS dotted FROM unnest(string_split($spellings, chr(10))) AS _(spelling)
)
SELECT spelling, repo, node_hash, is_test, path AS file
FROM spellings JOIN nodes ON parse_filename(path) = parse_filename(spelling)
WHERE kind = 'file' AND ends_with('/' || path, '/' || spelling)
UNION ALL
SELECT spelling, repo, node_hash, is_test, NULL
FROM spellings JOIN nodes ON name = string_split(dotted, '.')[-1]
WHERE kind NOT IN ('file', 'constructor') AND path IS NOT NULL
  AND (ends_with('.' || replace(qualified_name, '::', '.'), '.' || dotted) OR dotted IN (symbol, name))
  -- A plain word, such as `default`, is taken only for a top-level function or class.
  AND (NOT regexp_full_match(spelling, '[a-z]+') OR (symbol = name AND kind IN ('function', 'class')))
ORDER BY ALL
