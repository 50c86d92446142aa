-- Which folders does everything depend on, and which are free to change? Instability is outgoing / (incoming + outgoing).
WITH ends AS (
    SELECT repo, folder, false AS is_incoming FROM package_dependencies
    UNION ALL
    SELECT target_repo, target_folder, true FROM package_dependencies
)
SELECT repo, folder, count(*) FILTER (is_incoming) AS incoming, count(*) FILTER (NOT is_incoming) AS outgoing,
       round(outgoing / (incoming + outgoing), 2) AS instability
FROM ends
GROUP BY repo, folder
ORDER BY instability, incoming DESC, repo, folder;
