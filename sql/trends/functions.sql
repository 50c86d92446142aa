-- The facts of the measures of functions. Those of shell scripts, of templates and of builds of 0.1.0 have no complexity.
SELECT repo, path, language, start_line AS line, symbol AS name, node_hash,
       CASE $measure WHEN 'complexity' THEN complexity WHEN 'functions' THEN 1 ELSE (complexity > 10)::INTEGER END AS amount,
       complexity AS weight, valid_from, valid_to
FROM $timeline('nodes')
WHERE kind IN ('function', 'method', 'constructor') AND NOT is_test
  AND ($measure = 'functions' OR complexity IS NOT NULL)
