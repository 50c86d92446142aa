CREATE OR REPLACE MACRO context(task, max_rows := 20) AS TABLE
WITH RECURSIVE usable AS MATERIALIZED (
    SELECT repo, node_id, path, kind, visibility, end_line - start_line + 1 AS lines,
           kind IN ('class', 'struct', 'enum', 'record', 'interface', 'trait', 'mixin', 'named_type') AS is_type
    FROM nodes WHERE NOT is_test AND path IS NOT NULL AND node_id IS NOT NULL
),
-- The repository's name in a task rarely means a definition of that name, and a task is rarely about an example.
matches AS MATERIALIZED (
    SELECT repo, node_id, path, term, if(word IS NULL, name_share, 0) AS name_share,
           score * if(word IS NULL, 1, 0.1)
           * if(regexp_matches(path, '(?i)(^|/)(example|sample|benchmark)s?/'), 0.4, 1) AS score
    FROM search_matches(task) JOIN usable USING (repo, node_id)
    LEFT JOIN (FROM terms WHERE word = lower(repo)) USING (repo, term)
),
-- BM25, raised for a name that the task spells out in full.
texts AS MATERIALIZED (
    SELECT repo, node_id, raw / max(raw) OVER () AS text_score
    FROM (SELECT repo, node_id, sum(score)::DOUBLE * (1 + 2 * least(1, sum(name_share))) AS raw FROM matches GROUP BY ALL)
),
-- How much of the task a file covers, by its best definition for each word.
file_scores AS (
    SELECT repo, path, sum(best)::DOUBLE / max(sum(best)) OVER () AS file_score
    FROM (SELECT repo, path, term, max(score) AS best FROM matches GROUP BY ALL) GROUP BY repo, path
),
links AS MATERIALIZED (
    SELECT a.repo, source_id, target_id, edge_type,
           edge_type = 'contains' AND s.is_type AS is_member, if(is_member, 0.5, weight) AS share
    FROM adjacency a JOIN edge_weights USING (edge_type)
    JOIN usable s ON s.repo = a.repo AND s.node_id = source_id
    JOIN usable t ON t.repo = a.repo AND t.node_id = target_id
    WHERE share > 0 AND edge_type <> 'co_tested_with'
),
steps AS MATERIALIZED (
    SELECT repo, here, there, share::DOUBLE / sum(share) OVER (PARTITION BY repo, here) AS chance
    FROM (SELECT repo, source_id AS here, target_id AS there, share FROM links
          UNION ALL SELECT repo, target_id, source_id, share FROM links)
),
-- Six steps of a walk that restarts with chance 0.2. Weights are integers, so sums do not depend on their order.
walk(repo, node_id, step, mass) AS (
    (SELECT repo, node_id, 0, (1e12 * text_score ** 4)::BIGINT FROM texts ORDER BY text_score DESC, repo, node_id LIMIT 100)
    UNION ALL
    SELECT w.repo, there, step + 1, sum((0.8 * chance * mass)::BIGINT)::BIGINT
    FROM walk w JOIN steps ON steps.repo = w.repo AND here = node_id WHERE step < 6 GROUP BY w.repo, there, step
),
owners AS (
    SELECT l.repo, target_id AS node_id, max(coalesce(text_score, 0)) AS owner_score
    FROM links l LEFT JOIN texts t ON t.repo = l.repo AND node_id = source_id WHERE is_member GROUP BY ALL
),
scored AS MATERIALIZED (
    SELECT repo, node_id,
           mass * greatest(file_score, 0.4) ** 4
           * (0.1 + coalesce(text_score, 0) + 1.5 * coalesce(owner_score, text_score, 0))
           * least(lines, 60) ** 0.6 * if(coalesce(visibility, 'public') = 'public', 1, 0.35)
           * CASE WHEN is_type THEN 0.7 WHEN kind IN ('function', 'method') THEN 1 ELSE 0.1 END AS raw
    FROM (SELECT repo, node_id, sum(mass) AS mass FROM walk GROUP BY ALL)
    JOIN usable USING (repo, node_id) LEFT JOIN file_scores USING (repo, path)
    LEFT JOIN texts USING (repo, node_id) LEFT JOIN owners USING (repo, node_id)
    WHERE kind <> 'file'
),
-- Whoever needs a method also needs its type, and the declaration that it overrides, unless everything does.
ranked AS (
    SELECT repo, node_id, max(raw) AS raw
    FROM (FROM scored UNION ALL
          SELECT l.repo, source_id, 0.25 * raw
          FROM links l JOIN scored s ON s.repo = l.repo AND node_id = target_id WHERE is_member
          UNION ALL
          SELECT l.repo, target_id, 0.8 * raw
          FROM (FROM links WHERE edge_type = 'overrides' QUALIFY count(*) OVER (PARTITION BY repo, target_id) <= 12) l
          JOIN scored s ON s.repo = l.repo AND node_id = source_id)
    GROUP BY ALL HAVING max(raw) > 0
)
SELECT repo, symbol, kind, path, start_line AS line, round(raw / max(raw) OVER (), 4) AS score, signature, node_hash
FROM ranked JOIN nodes USING (repo, node_id)
QUALIFY row_number() OVER (PARTITION BY repo, path, regexp_replace(symbol, '[(<].*', '') ORDER BY raw DESC, node_id) = 1
ORDER BY raw DESC, repo, node_id
LIMIT max_rows;
COMMENT ON MACRO TABLE context IS 'The definitions that a task in plain words needs: BM25 seeds, then a random walk. Tests stay out.';
