-- How much is written in each language, and how much of that is in the graph?
SELECT repo, language, count(*) AS file_count, sum(lines) AS total_lines,
       coalesce(sum(lines) FILTER (status IN ('indexed', 'partial')), 0) AS indexed_lines
FROM files
WHERE language IS NOT NULL AND lines IS NOT NULL
GROUP BY ALL
ORDER BY total_lines DESC, repo, language;
