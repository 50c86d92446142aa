WITH RECURSIVE pairs AS MATERIALIZED (SELECT DISTINCT source_repo, target_repo FROM crossings),
joined (repo) AS (
    SELECT repo FROM (SELECT unnest($seeds, recursive := true))
    UNION SELECT if(repo = source_repo, target_repo, source_repo) FROM joined JOIN pairs ON repo IN (source_repo, target_repo)
)
FROM joined ORDER BY repo;
