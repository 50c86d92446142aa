CREATE OR REPLACE MACRO context(task, max_rows := 20) AS TABLE
WITH RECURSIVE usable AS MATERIALIZED (
    SELECT repo, node_id, name, symbol, path, kind, visibility, end_line - start_line + 1 AS lines
    FROM nodes WHERE NOT is_test AND path IS NOT NULL AND node_id IS NOT NULL
),
-- The repository's name in a task rarely means a definition of that name.
stems AS MATERIALIZED (
    SELECT repo, term, weight * if(word IS NULL, 1, 0.1) AS weight
    FROM query_stems(task) LEFT JOIN (FROM terms WHERE word = lower(repo)) USING (repo, term)
),
-- Each definition's BM25, and how much of its name the task spells out. Sums of decimals depend on no order.
texts AS MATERIALIZED (
    SELECT repo, node_id, bm25 / max(bm25) OVER () AS text_score, spelt, bm25 * (1 + spelt) / max(bm25 * (1 + spelt)) OVER () AS seed
    FROM (
        SELECT repo, node_id, sum((score * weight)::DECIMAL(12, 5))::DOUBLE AS bm25,
               least(1, sum(if(weight > 0.1, name_share, 0)::DECIMAL(6, 5)))::DOUBLE AS spelt
        FROM postings JOIN stems USING (repo, term) SEMI JOIN usable USING (repo, node_id) GROUP BY ALL HAVING bm25 > 0
    )
),
file_texts AS (
    SELECT repo, path, in_text / nullif(max(in_text) OVER (), 0) AS file_score, in_path / nullif(max(in_path) OVER (), 0) AS path_score
    FROM (
        SELECT repo, path, sum((text_score * weight)::DECIMAL(12, 5)) AS in_text, sum((path_score * weight)::DECIMAL(12, 5)) AS in_path
        FROM file_postings JOIN stems USING (repo, term) GROUP BY ALL
    )
),
-- A task is rarely about supporting code, such as an example or a migration, or about a file that is not a program.
-- Only a program's nodes have a visibility.
files AS (
    SELECT repo, path, greatest(max(lines), 1) AS file_lines,
           regexp_matches(path, '(?i)(^|/)((example|sample|benchmark|migration|doc|mock|fixture)s?|migrate|e2e|vendor|generated)/')
           OR count(visibility) = 0 AS is_aside
    FROM usable GROUP BY repo, path
),
-- What the task cites word for word: a phrase, an identifier of several words, or nothing but a name.
cited AS MATERIALIZED (
    SELECT repo, node_id, max(bonus) AS bonus
    FROM (
        SELECT repo, node_id, worth / sqrt(count(*) OVER (PARTITION BY worth)) AS bonus
        FROM phrase_matches(task) SEMI JOIN usable USING (repo, node_id)
        UNION ALL
        SELECT repo, node_id, if(trim(task::VARCHAR) IN (name, symbol), 6, 1) / sqrt(count(*) OVER (PARTITION BY name)) FROM usable
        WHERE trim(task::VARCHAR) IN (name, symbol)
           OR list_contains(list_filter(regexp_extract_all(task::VARCHAR, '\w+'), lambda word: is_several_words(word)), name)
    )
    GROUP BY ALL
),
links AS MATERIALIZED (
    SELECT a.repo, source_id, target_id, edge_type, if(edge_type = 'contains' AND is_type_kind(s.kind), 0.5, weight) AS share
    FROM adjacency a JOIN edge_weights USING (edge_type)
    JOIN usable s ON s.repo = a.repo AND s.node_id = source_id
    -- With an inner join, DuckDB may first pair `s` and `t` by `repo` alone.
    SEMI JOIN usable t ON t.repo = a.repo AND t.node_id = target_id
    WHERE share > 0 AND edge_type <> 'co_tested_with'
),
steps AS MATERIALIZED (
    SELECT repo, here, there, share::DOUBLE / sum(share) OVER (PARTITION BY repo, here) AS chance
    FROM (SELECT repo, source_id AS here, target_id AS there, share FROM links
          UNION ALL SELECT repo, target_id, source_id, share FROM links)
),
-- Three steps of a walk from the best matches. Weights are integers, so sums do not depend on their order.
walk(repo, node_id, step, mass) AS (
    (SELECT repo, node_id, 0, (1e12 * seed ** 4)::BIGINT FROM texts ORDER BY seed DESC, repo, node_id LIMIT 100)
    UNION ALL
    SELECT w.repo, there, step + 1, sum((0.8 * chance * mass)::BIGINT)::BIGINT
    FROM walk w JOIN steps ON steps.repo = w.repo AND here = node_id WHERE step < 3 GROUP BY w.repo, there, step
),
reached AS (SELECT repo, node_id, sum(mass) / nullif(max(sum(mass)) OVER (), 0) AS walked FROM walk WHERE step > 0 GROUP BY repo, node_id),
users AS (
    SELECT l.repo, target_id AS node_id, max(seed) FILTER (edge_type = 'calls' AND source_id <> target_id) AS caller_score,
           count(*) FILTER (edge_type <> 'calls') AS heirs
    FROM links l LEFT JOIN texts t ON t.repo = l.repo AND node_id = source_id
    WHERE edge_type IN ('calls', 'extends', 'implements', 'overrides') GROUP BY ALL
),
overriding AS (SELECT DISTINCT repo, source_id AS node_id, true AS overrides FROM links WHERE edge_type = 'overrides'),
-- The scores are log odds. A build of release 0.1.0 has no scores of files, so its best definition speaks for each.
scored AS (
    SELECT repo, node_id, path, kind, symbol, bonus,
           coalesce(file_score, max(text_score) OVER (PARTITION BY repo, path), 0) AS in_file,
           4 * in_file + 2 * coalesce(path_score, 0) + 0.6 * ln(file_lines) - 3 * is_aside::INTEGER AS file_odds,
           2 * coalesce(text_score, 0) + 0.75 * coalesce(spelt, 0)
           + 2.3 * in_file + 0.6 * coalesce(path_score, 0) - 1.5 * is_aside::INTEGER
           + 0.5 * ln(0.003 + coalesce(walked, 0)) + 0.7 * coalesce(caller_score, 0)
           + 0.6 * ln(1 + coalesce(heirs, 0)) - if(overrides, 0.8, 0) - if(visibility <> 'public', 0.6, 0)
           + CASE WHEN is_type_kind(kind) THEN 2 WHEN kind IN ('function', 'method') THEN 1 + 0.35 * ln(least(lines, 60)) ELSE 0 END
           AS own_odds
    FROM texts FULL JOIN reached USING (repo, node_id) FULL JOIN cited USING (repo, node_id) JOIN usable USING (repo, node_id)
    -- With an inner join, DuckDB may first pair the definitions and the files by `repo` alone.
    LEFT JOIN files USING (repo, path) LEFT JOIN file_texts USING (repo, path)
    LEFT JOIN users USING (repo, node_id) LEFT JOIN overriding USING (repo, node_id)
),
-- A few words say more about the file than about the definition, so the shorter the task, the more the file counts.
ranked AS MATERIALIZED (
    SELECT repo, node_id, round(own_odds + coalesce(bonus, 0) + (file_odds - max(own_odds) OVER in_path)
           * least(0.9, (6 / greatest(1, len(regexp_extract_all(task::VARCHAR, '\S+')))) ** 2), 6) AS odds
    FROM scored
    WINDOW in_path AS (PARTITION BY repo, path)
    -- Overloads share a row, and a file has one only where none of its definitions can stand for it.
    QUALIFY row_number() OVER (PARTITION BY repo, path, regexp_replace(symbol, '[(<].*', '') ORDER BY own_odds + coalesce(bonus, 0) DESC, node_id) = 1
        AND (kind <> 'file' OR bonus IS NOT NULL OR own_odds = max(own_odds) OVER in_path)
    ORDER BY odds DESC, repo, node_id
    LIMIT max_rows
)
SELECT repo, symbol, kind, path, start_line AS line, round(exp((odds - max(odds) OVER ()) / 2), 4) AS score, signature, node_hash
FROM ranked JOIN nodes USING (repo, node_id)
ORDER BY odds DESC, repo, node_id;
COMMENT ON MACRO TABLE context IS 'The definitions that a task in plain words needs, by their words, their files'' words and the graph. Tests stay out.';
