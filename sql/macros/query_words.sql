CREATE OR REPLACE MACRO query_words(text) AS TABLE
WITH identifiers AS (
    SELECT regexp_extract_all(
        lower(regexp_replace(
            regexp_replace(token, '(\p{Ll}|\p{N})(\p{Lu})', '\1 \2', 'g'), '(\p{Lu})(\p{Lu}\p{Ll})', '\1 \2', 'g'
        )),
        '[\p{L}\p{N}]+'
    ) AS parts
    FROM (SELECT unnest(regexp_extract_all(text::VARCHAR, '[\p{L}\p{N}_]+')) AS token)
)
SELECT DISTINCT unnest(list_append(parts, array_to_string(parts, ''))) AS word FROM identifiers;
COMMENT ON MACRO TABLE query_words IS 'The words of a query, split as the index splits identifiers.';
