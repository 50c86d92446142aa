CREATE OR REPLACE MACRO search_matches(text) AS TABLE
WITH stems AS (
    SELECT repo, term, max(weight) AS weight
    FROM (
        SELECT repo, arg_min(term, distance) AS term, weight
        FROM query_forms(text) JOIN terms USING (word)
        GROUP BY repo, asked, weight
    )
    GROUP BY ALL
)
SELECT repo, term, node_id, (score * weight)::DECIMAL(12, 5) AS score, name_share::DECIMAL(6, 5) AS name_share
FROM postings JOIN stems USING (repo, term);
COMMENT ON MACRO TABLE search_matches IS 'The postings of a query''s stems, as decimals, whose sums depend on no order.';
