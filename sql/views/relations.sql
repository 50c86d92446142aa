CREATE OR REPLACE VIEW relations AS
SELECT source.name AS source, relation, target.name AS target, path, sentence, place,
       source.kind AS source_kind, target.kind AS target_kind, entity_relations.repo
FROM entity_relations
JOIN entities AS source ON source.entity_id = source_id
JOIN entities AS target ON target.entity_id = target_id;
COMMENT ON VIEW relations IS 'Each sentence of the documents that asserts a relation, with the names of both ends.';
COMMENT ON COLUMN relations.source IS 'The entity that owns, depends, uses, worked, caused or supersedes.';
COMMENT ON COLUMN relations.relation IS '`owns`, `depends_on`, `uses`, `worked_on`, `caused` or `supersedes`.';
COMMENT ON COLUMN relations.target IS 'The entity at the other end.';
COMMENT ON COLUMN relations.path IS 'The document''s absolute path.';
COMMENT ON COLUMN relations.sentence IS 'The sentence, without its markup.';
COMMENT ON COLUMN relations.place IS 'Where the sentence starts, such as `line 12` or `page 3`.';
COMMENT ON COLUMN relations.source_kind IS 'The source''s kind, such as `person`.';
COMMENT ON COLUMN relations.target_kind IS 'The target''s kind.';
COMMENT ON COLUMN relations.repo IS 'Always `_documents`: documents belong to no repository.';
