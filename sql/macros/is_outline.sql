CREATE OR REPLACE MACRO is_outline(language) AS language IN ('dart', 'elixir', 'lua', 'objc', 'scala', 'shell');
COMMENT ON MACRO is_outline IS 'Whether a language is in the outline tier, whose definitions and imports are read and whose calls are not resolved.';
