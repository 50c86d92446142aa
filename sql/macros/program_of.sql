CREATE OR REPLACE MACRO program_of(language) AS CASE language WHEN 'kotlin' THEN 'java' WHEN 'c' THEN 'cpp' ELSE language END;
COMMENT ON MACRO program_of IS 'The language that stands for all those whose code can name each other: `java` for Kotlin, and `cpp` for C.';
