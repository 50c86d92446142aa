CREATE OR REPLACE MACRO search(text, max_rows := 20) AS TABLE
SELECT repo, symbol, kind, path, start_line AS line,
       round(score * if(is_test, 0.5, 1) * if(kind IN ('file', 'field', 'variable'), 0.8, 1), 3) AS score
FROM search_scores(text) JOIN nodes USING (repo, node_id)
ORDER BY 6 DESC, repo, node_id
LIMIT max_rows;
COMMENT ON MACRO TABLE search IS 'The definitions that best match some words, by BM25. Tests rank lower.';
