CREATE OR REPLACE MACRO is_several_words(name) AS regexp_matches(name, '[a-z0-9](_[a-z]|[A-Z])');
COMMENT ON MACRO is_several_words IS 'Whether a name has several words, as `get_user` and `getUser` do.';
