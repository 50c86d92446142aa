CREATE OR REPLACE VIEW timings AS
WITH lines AS (
    SELECT split_part(filename, '/', -2) AS repo, unnest(string_split(trim(content, chr(10)), chr(10))) AS line
    FROM read_text($files('runs/*/*.json'))
),
runs AS (
    SELECT repo, from_json(line, '{
        "build": "VARCHAR", "finished_at": "TIMESTAMP",
        "timings": [{"stage": "VARCHAR", "step": "VARCHAR", "seconds": "DOUBLE"}]
    }') AS run
    FROM lines
)
SELECT repo, run.build, run.finished_at, unnest(run.timings, recursive := true) FROM runs WHERE $lake_is_here;
COMMENT ON VIEW timings IS 'How long each stage of each run took.';
COMMENT ON COLUMN timings.repo IS 'The repository''s name in this lake.';
COMMENT ON COLUMN timings.build IS 'The build that the run made or found.';
COMMENT ON COLUMN timings.finished_at IS 'When the run ended, in UTC.';
COMMENT ON COLUMN timings.stage IS 'One of the six stages.';
COMMENT ON COLUMN timings.step IS 'A part of the stage; null for the whole stage.';
COMMENT ON COLUMN timings.seconds IS 'Wall-clock time.';
