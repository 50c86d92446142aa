SELECT series, day::VARCHAR AS day, sum(amount)::DOUBLE AS amount, sum(facts)::BIGINT AS facts
FROM (
    SELECT series, valid_from, coalesce(valid_to, 'infinity') AS valid_to, sum(amount) AS amount, count(*) AS facts
    FROM split GROUP BY ALL
)
JOIN (SELECT unnest(string_split($days, ' '))::DATE AS day) ON valid_from <= day AND day < valid_to
GROUP BY ALL;
