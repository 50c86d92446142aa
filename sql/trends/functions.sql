-- The facts of the measures of functions. Those of shell scripts and templates have no complexity.
SELECT repo, path, language, start_line AS line, symbol AS name, node_hash,
       if($measure = 'complexity', complexity, 1) AS amount, complexity AS weight, valid_from, valid_to
FROM $timeline('nodes')
WHERE kind IN ('function', 'method', 'constructor') AND NOT is_test
  AND CASE $measure WHEN 'complexity' THEN complexity IS NOT NULL WHEN 'complex_functions' THEN complexity > 10 ELSE true END
