CREATE OR REPLACE MACRO search_matches(text) AS TABLE
WITH asked AS (
    SELECT word, 1.0 AS weight FROM query_words(text)
    UNION ALL
    -- Two neighbouring words may be one in the code, as in `fileserver`.
    SELECT unnest(list_transform(words[2:], lambda next, place: words[place] || next)), 0.5
    FROM (SELECT regexp_extract_all(lower(text::VARCHAR), '[\p{L}\p{N}]+') AS words)
),
forms AS (
    -- A word that the build lacks may be an inflection of one that it has.
    SELECT word AS asked, weight, unnest(tried) AS word, generate_subscripts(tried, 1) AS distance
    FROM (
        SELECT word, weight, [
            word, regexp_replace(word, '(...)ie[sd]$', '\1y'), regexp_replace(word, '(...)s$', '\1'),
            regexp_replace(word, '(...)(ing|ed|es|ion)$', '\1e'), regexp_replace(word, '(...)(ing|ed|es|ly)$', '\1'),
            word || 's'
        ] AS tried
        FROM asked
    )
),
stems AS (
    SELECT repo, term, max(weight) AS weight
    FROM (SELECT repo, arg_min(term, distance) AS term, weight FROM forms JOIN terms USING (word) GROUP BY repo, asked, weight)
    GROUP BY ALL
)
SELECT repo, term, node_id, (score * weight)::DECIMAL(12, 5) AS score, name_share::DECIMAL(6, 5) AS name_share
FROM postings JOIN stems USING (repo, term);
COMMENT ON MACRO TABLE search_matches IS 'The postings of a query''s stems, as decimals, whose sums depend on no order.';
