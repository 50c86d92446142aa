CREATE OR REPLACE MACRO search(text, max_rows := 20) AS TABLE
SELECT repo, symbol, kind, path, start_line AS line,
       round(score * if(is_test, 0.3, 1) * if(kind = 'file', 0.4, 1)
             * (least(coalesce(end_line - start_line + 1, 1), 50) / 50) ** 0.2, 3) AS score
FROM search_scores(text) JOIN nodes USING (repo, node_id)
ORDER BY 6 DESC, repo, node_id
LIMIT max_rows;
COMMENT ON MACRO TABLE search IS 'The definitions that best match some words, by BM25. Tests, files and one-liners rank lower.';
