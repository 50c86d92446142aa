-- empty: SELECT NULL::VARCHAR AS repo, NULL::VARCHAR AS build, NULL::TIMESTAMP AS finished_at, NULL::VARCHAR AS stage, NULL::VARCHAR AS step, NULL::DOUBLE AS seconds
CREATE OR REPLACE VIEW timings AS
SELECT repo, build, finished_at, unnest(timings, recursive := true)
FROM read_json($files('runs/*/*.json'), columns = {
    repo: 'VARCHAR', build: 'VARCHAR', finished_at: 'TIMESTAMP',
    timings: 'STRUCT(stage VARCHAR, step VARCHAR, seconds DOUBLE)[]'
}, hive_partitioning = false);
COMMENT ON VIEW timings IS 'How long each stage of each run took.';
COMMENT ON COLUMN timings.repo IS 'The repository''s name in this lake.';
COMMENT ON COLUMN timings.build IS 'The build that the run made or found.';
COMMENT ON COLUMN timings.finished_at IS 'When the run ended, in UTC.';
COMMENT ON COLUMN timings.stage IS 'One of the six stages.';
COMMENT ON COLUMN timings.step IS 'A part of the stage; null for the whole stage.';
COMMENT ON COLUMN timings.seconds IS 'Wall-clock time.';
