-- Which functions of five lines or more appear in several places, letter for letter?
SELECT min(name) AS name, max(end_line - start_line + 1) AS lines,
       list(repo || '/' || path || ':' || start_line ORDER BY repo, path, start_line) AS places
FROM nodes
WHERE kind IN ('function', 'method') AND NOT is_test AND end_line - start_line >= 4 AND body_hash IS NOT NULL
GROUP BY body_hash
HAVING count(*) > 1
ORDER BY lines * len(places) DESC, places;
