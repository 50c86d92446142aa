CREATE OR REPLACE MACRO search_scores(text) AS TABLE
WITH forms AS (
    -- A word that the build lacks may be an inflection of one that it has.
    SELECT word AS asked, unnest(tried) AS word, generate_subscripts(tried, 1) AS distance
    FROM (
        SELECT word, [
            word, regexp_replace(word, '(...)ie[sd]$', '\1y'), regexp_replace(word, '(...)s$', '\1'),
            regexp_replace(word, '(...)(ing|ed|es|ion)$', '\1e'), regexp_replace(word, '(...)(ing|ed|es|ly)$', '\1'),
            word || 's'
        ] AS tried
        FROM query_words(text)
    )
),
stems AS (SELECT repo, arg_min(term, distance) AS term FROM forms JOIN terms USING (word) GROUP BY repo, asked)
SELECT repo, node_id, sum(score::DECIMAL(12, 5))::DOUBLE AS score
FROM postings SEMI JOIN stems USING (repo, term)
GROUP BY repo, node_id;
COMMENT ON MACRO TABLE search_scores IS 'The BM25 score of each node that matches a query, by repo and node_id.';
