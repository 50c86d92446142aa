CREATE OR REPLACE MACRO query_forms(text) AS TABLE
WITH asked AS (
    SELECT word, 1.0 AS weight FROM query_words(text)
    UNION ALL
    -- Two neighbouring words may be one in the code, as in `fileserver`.
    SELECT unnest(list_transform(words[2:], lambda next, place: words[place] || next)), 0.5
    FROM (SELECT regexp_extract_all(lower(text::VARCHAR), '[\p{L}\p{N}]+') AS words)
)
-- A word that an index lacks may be an inflection of one that it has.
SELECT word AS asked, weight, unnest(tried) AS word, generate_subscripts(tried, 1) AS distance
FROM (
    SELECT word, weight, [
        word, regexp_replace(word, '(...)ie[sd]$', '\1y'), regexp_replace(word, '(...)s$', '\1'),
        regexp_replace(word, '(...)(ing|ed|es|ion)$', '\1e'), regexp_replace(word, '(...)(ing|ed|es|ly)$', '\1'),
        word || 's'
    ] AS tried
    FROM asked
);
COMMENT ON MACRO TABLE query_forms IS 'The words of a query, each with the other forms to try, nearest first.';
