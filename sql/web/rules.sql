SELECT rule, any_value(reason) AS reason, first(status ORDER BY rank) AS status, first(message ORDER BY rank) AS message,
       (SELECT count(*) FROM violations AS own WHERE own.rule = standing.rule AND own.status = 'violated' AND $repo IN ('', own.repo)) AS violations
FROM (
    SELECT *, list_position(['error', 'pending', 'capped', 'violated', 'kept'], status) AS rank
    FROM rule_status WHERE $repo IN ('', repo)
) AS standing
GROUP BY rule ORDER BY min(rank), rule;
