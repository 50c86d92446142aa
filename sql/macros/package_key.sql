CREATE OR REPLACE MACRO package_key(ecosystem, name) AS
if(ecosystem IN ('nuget', 'composer', 'cargo'), lower(name), name);
COMMENT ON MACRO package_key IS 'A package''s name in a form that is equal for all spellings that its registry takes as equal.';
