CREATE OR REPLACE MACRO search_scores(text) AS TABLE
SELECT repo, node_id, sum(score)::DOUBLE AS score FROM search_matches(text) GROUP BY repo, node_id;
COMMENT ON MACRO TABLE search_scores IS 'The BM25 score of each node that matches a query, by repo and node_id.';
