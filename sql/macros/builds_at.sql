CREATE OR REPLACE MACRO builds_at(as_of) AS TABLE
SELECT repo, arg_max(build, day) AS build
FROM refs
WHERE kind = 'day' AND day <= as_of::DATE
GROUP BY repo;
COMMENT ON MACRO TABLE builds_at IS 'Each repository''s build of the latest day that is not after a day.';
