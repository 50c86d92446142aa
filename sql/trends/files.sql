-- The facts of the measures of size. A file with tests counts for `test_lines` alone.
SELECT repo, path, language, NULL::INTEGER AS line, symbol AS name, node_hash,
       if($measure = 'files', 1, end_line) AS amount, end_line AS weight, valid_from, valid_to
FROM $timeline('nodes')
WHERE kind = 'file' AND is_test = ($measure = 'test_lines')
