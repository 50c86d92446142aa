-- codelake format 1. In this folder, run: duckdb -init catalog.sql

SET dynamic_or_filter_threshold = 1000;

SET VARIABLE history_repo = '-';

CREATE OR REPLACE VIEW communities AS
SELECT repo, "community", "name", "home", "size", "file_count", "cohesion" FROM read_parquet([
    'tables/communities/repo=api/build=97c09d9d13351e1fe273/data.parquet',
    'tables/communities/repo=web/build=17851d54289c97f1082c/data.parquet'
], hive_partitioning = true, hive_types_autocast = false);
COMMENT ON VIEW communities IS 'Groups of files and definitions that use each other more than the rest. Empty until the build is analysed.';
COMMENT ON COLUMN communities."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN communities."community" IS 'The community''s number in its repository, from 1 for the largest.';
COMMENT ON COLUMN communities."name" IS 'The end of `home`, and the two definitions best connected inside it.';
COMMENT ON COLUMN communities."home" IS 'The deepest folder or file that holds over a third of it.';
COMMENT ON COLUMN communities."size" IS 'Its nodes.';
COMMENT ON COLUMN communities."file_count" IS 'The files that they are in.';
COMMENT ON COLUMN communities."cohesion" IS 'The share of its uses'' weight that stays inside it.';

CREATE OR REPLACE VIEW community_members AS
SELECT repo, "node_hash", "community" FROM read_parquet([
    'tables/community_members/repo=api/build=97c09d9d13351e1fe273/data.parquet',
    'tables/community_members/repo=web/build=17851d54289c97f1082c/data.parquet'
], hive_partitioning = true, hive_types_autocast = false);
COMMENT ON VIEW community_members IS 'The community of each file and definition that is in one.';
COMMENT ON COLUMN community_members."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN community_members."node_hash" IS 'SHA-256 of `node`, repository URL, package, symbol and kind.';
COMMENT ON COLUMN community_members."community" IS 'The community''s number in its repository, from 1 for the largest.';

CREATE OR REPLACE VIEW community_links AS
SELECT repo, "source_community", "target_community", "edge_count", "source", "edge_type", "target", "path", "line" FROM read_parquet([
    'tables/community_links/repo=api/build=97c09d9d13351e1fe273/data.parquet',
    'tables/community_links/repo=web/build=17851d54289c97f1082c/data.parquet'
], hive_partitioning = true, hive_types_autocast = false);
COMMENT ON VIEW community_links IS 'How much each community uses each other one, with a typical edge as an example.';
COMMENT ON COLUMN community_links."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN community_links."source_community" IS 'The community that uses the other.';
COMMENT ON COLUMN community_links."target_community" IS 'The community that is used.';
COMMENT ON COLUMN community_links."edge_count" IS 'The edges from one to the other.';
COMMENT ON COLUMN community_links."source" IS 'The symbol that the example starts from.';
COMMENT ON COLUMN community_links."edge_type" IS 'The example''s relation.';
COMMENT ON COLUMN community_links."target" IS 'The symbol that the example leads to.';
COMMENT ON COLUMN community_links."path" IS 'The file of the example.';
COMMENT ON COLUMN community_links."line" IS 'The line, from 1.';

CREATE OR REPLACE VIEW god_nodes AS
SELECT repo, "rank", "symbol", "kind", "path", "line", "dependents", "dependencies", "community", "node_hash" FROM read_parquet([
    'tables/god_nodes/repo=api/build=97c09d9d13351e1fe273/data.parquet',
    'tables/god_nodes/repo=web/build=17851d54289c97f1082c/data.parquet'
], hive_partitioning = true, hive_types_autocast = false);
COMMENT ON VIEW god_nodes IS 'The 100 best connected definitions. A type counts with its members; tests and external names do not count.';
COMMENT ON COLUMN god_nodes."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN god_nodes."rank" IS 'Its place by `dependents` plus `dependencies`, from 1.';
COMMENT ON COLUMN god_nodes."symbol" IS 'The dotted nesting inside its file.';
COMMENT ON COLUMN god_nodes."kind" IS 'Its kind, such as `class`.';
COMMENT ON COLUMN god_nodes."path" IS 'The file, relative to the repository''s root.';
COMMENT ON COLUMN god_nodes."line" IS 'The line, from 1.';
COMMENT ON COLUMN god_nodes."dependents" IS 'The other types, functions and files that use it.';
COMMENT ON COLUMN god_nodes."dependencies" IS 'Those that it uses.';
COMMENT ON COLUMN god_nodes."community" IS 'The community''s number in its repository, from 1 for the largest.';
COMMENT ON COLUMN god_nodes."node_hash" IS 'SHA-256 of `node`, repository URL, package, symbol and kind.';

CREATE OR REPLACE VIEW import_cycles AS
SELECT repo, "cycle", "size", "paths", "example" FROM read_parquet([
    'tables/import_cycles/repo=api/build=97c09d9d13351e1fe273/data.parquet',
    'tables/import_cycles/repo=web/build=17851d54289c97f1082c/data.parquet'
], hive_partitioning = true, hive_types_autocast = false);
COMMENT ON VIEW import_cycles IS 'Each largest set of files, outside tests, that all import each other, directly or not, at their top level.';
COMMENT ON COLUMN import_cycles."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN import_cycles."cycle" IS 'Its number in its repository, from 1 for the largest.';
COMMENT ON COLUMN import_cycles."size" IS 'Its files.';
COMMENT ON COLUMN import_cycles."paths" IS 'Those files, sorted.';
COMMENT ON COLUMN import_cycles."example" IS 'The imports of a shortest way round from one file, as `path:line`.';

CREATE OR REPLACE VIEW nodes AS
SELECT repo, "node_hash", "node_id", "name", "symbol", "qualified_name", "kind", "package", "language", "path", "start_line", "end_line", "is_test", "signature", "doc", "visibility", "body_hash" FROM read_parquet([
    'tables/author_nodes/repo=api/build=3d18c0ac11ab94f7452b/data.parquet',
    'tables/author_nodes/repo=web/build=ac7bff061c44f0741c2a/data.parquet',
    'tables/document_nodes/repo=api/build=8528eb1cb6fc7f20da30/data.parquet',
    'tables/nodes/repo=api/build=a29c759acb87d8db9136/data.parquet',
    'tables/nodes/repo=web/build=d0872ee6dc35607ce378/data.parquet'
], hive_partitioning = true, hive_types_autocast = false);
COMMENT ON VIEW nodes IS 'One row for each file, definition and external name, placed at its first definition.';
COMMENT ON COLUMN nodes."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN nodes."node_hash" IS 'SHA-256 of `node`, repository URL, package, symbol and kind.';
COMMENT ON COLUMN nodes."node_id" IS 'Its number within this build, for fast joins.';
COMMENT ON COLUMN nodes."name" IS 'The bare name, such as `add`.';
COMMENT ON COLUMN nodes."symbol" IS 'The dotted nesting inside its file, such as `Cart.add`; a file''s path.';
COMMENT ON COLUMN nodes."qualified_name" IS 'The symbol after its module or namespace.';
COMMENT ON COLUMN nodes."kind" IS '`file`, `class`, `function`, `method`, `field`, `external` and so on.';
COMMENT ON COLUMN nodes."package" IS 'What tells it from the same symbol elsewhere: its file, folder or namespace.';
COMMENT ON COLUMN nodes."language" IS 'The language or format that defines or names it.';
COMMENT ON COLUMN nodes."path" IS 'The file, relative to the repository''s root.';
COMMENT ON COLUMN nodes."start_line" IS 'The first line, from 1.';
COMMENT ON COLUMN nodes."end_line" IS 'The last line, inclusive.';
COMMENT ON COLUMN nodes."is_test" IS 'Whether it is test code.';
COMMENT ON COLUMN nodes."signature" IS 'The head of its declaration.';
COMMENT ON COLUMN nodes."doc" IS 'Its docstring or doc comment, up to 2,000 characters.';
COMMENT ON COLUMN nodes."visibility" IS '`public`, `protected`, `internal`, `package` or `private`.';
COMMENT ON COLUMN nodes."body_hash" IS 'SHA-256 of its source text.';

CREATE OR REPLACE VIEW edges AS
SELECT repo, "edge_hash", "source_hash", "target_hash", "edge_type", "provenance", "confidence", "path", "line" FROM read_parquet([
    'tables/author_edges/repo=api/build=3d18c0ac11ab94f7452b/data.parquet',
    'tables/author_edges/repo=web/build=ac7bff061c44f0741c2a/data.parquet',
    'tables/cross_repo_edges/repo=web/build=7214b7b81b28107f4897/data.parquet',
    'tables/document_edges/repo=api/build=8528eb1cb6fc7f20da30/data.parquet',
    'tables/edges/repo=api/build=a29c759acb87d8db9136/data.parquet',
    'tables/edges/repo=web/build=d0872ee6dc35607ce378/data.parquet',
    'tables/project_edges/repo=api/build=c3e3b3b2a3e733d7ffbe/data.parquet',
    'tables/project_edges/repo=web/build=8208fb3dbf7bdc8d85cd/data.parquet'
], hive_partitioning = true, hive_types_autocast = false);
COMMENT ON VIEW edges IS 'One row for each relation between two nodes, placed at its first site.';
COMMENT ON COLUMN edges."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN edges."edge_hash" IS 'SHA-256 of `edge`, source hash, target hash, edge type and provenance.';
COMMENT ON COLUMN edges."source_hash" IS 'The node that the edge starts from.';
COMMENT ON COLUMN edges."target_hash" IS 'The node that the edge leads to.';
COMMENT ON COLUMN edges."edge_type" IS 'The relation, read from source to target, such as `calls`.';
COMMENT ON COLUMN edges."provenance" IS 'How the edge was found, such as `ast_resolved`.';
COMMENT ON COLUMN edges."confidence" IS 'How sure the evidence is, from 0 to 1.';
COMMENT ON COLUMN edges."path" IS 'The file, relative to the repository''s root.';
COMMENT ON COLUMN edges."line" IS 'The line, from 1.';

CREATE OR REPLACE VIEW exports AS
SELECT repo, "language", "module", "name", "node_hash", "opens" FROM read_parquet([
    'tables/exports/repo=api/build=a29c759acb87d8db9136/data.parquet',
    'tables/exports/repo=web/build=d0872ee6dc35607ce378/data.parquet'
], hive_partitioning = true, hive_types_autocast = false);
COMMENT ON VIEW exports IS 'The names under which other repositories can import this one''s modules and definitions.';
COMMENT ON COLUMN exports."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN exports."language" IS 'The language that imports it.';
COMMENT ON COLUMN exports."module" IS 'The module that has the name; null for a name that stands alone.';
COMMENT ON COLUMN exports."name" IS 'The name; `name()` stands for a function''s declared result.';
COMMENT ON COLUMN exports."node_hash" IS 'The node that the name leads to.';
COMMENT ON COLUMN exports."opens" IS 'If it names a module: the `module` of that module''s names.';

CREATE OR REPLACE VIEW sites AS
SELECT repo, "edge_hash", "path", "line", "col" FROM read_parquet([
    'tables/cross_repo_sites/repo=web/build=7214b7b81b28107f4897/data.parquet',
    'tables/sites/repo=api/build=a29c759acb87d8db9136/data.parquet',
    'tables/sites/repo=web/build=d0872ee6dc35607ce378/data.parquet'
], hive_partitioning = true, hive_types_autocast = false);
COMMENT ON VIEW sites IS 'Each place where a reference is written; derived edges have none.';
COMMENT ON COLUMN sites."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN sites."edge_hash" IS 'SHA-256 of `edge`, source hash, target hash, edge type and provenance.';
COMMENT ON COLUMN sites."path" IS 'The file, relative to the repository''s root.';
COMMENT ON COLUMN sites."line" IS 'The line, from 1.';
COMMENT ON COLUMN sites."col" IS 'The column of the name, from 1, in bytes of UTF-8.';

CREATE OR REPLACE VIEW unresolved AS
SELECT repo, "path", "line", "col", "name", "edge_type", "reason", "candidates", "source_hash" FROM read_parquet([
    'tables/cross_repo_unresolved/repo=web/build=7214b7b81b28107f4897/data.parquet',
    'tables/unresolved/repo=api/build=a29c759acb87d8db9136/data.parquet',
    'tables/unresolved/repo=web/build=d0872ee6dc35607ce378/data.parquet',
    'tables/project_unresolved/repo=api/build=c3e3b3b2a3e733d7ffbe/data.parquet',
    'tables/project_unresolved/repo=web/build=8208fb3dbf7bdc8d85cd/data.parquet'
], hive_partitioning = true, hive_types_autocast = false);
COMMENT ON VIEW unresolved IS 'References with several viable targets or none. They are never guessed.';
COMMENT ON COLUMN unresolved."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN unresolved."path" IS 'The file, relative to the repository''s root.';
COMMENT ON COLUMN unresolved."line" IS 'The line, from 1.';
COMMENT ON COLUMN unresolved."col" IS 'The column of the name, from 1, in bytes of UTF-8.';
COMMENT ON COLUMN unresolved."name" IS 'The name as written.';
COMMENT ON COLUMN unresolved."edge_type" IS 'The edge that it would have been.';
COMMENT ON COLUMN unresolved."reason" IS 'Why it has no edge, such as `ambiguous` or `unknown_receiver`.';
COMMENT ON COLUMN unresolved."candidates" IS 'The viable targets, as `path::symbol`.';
COMMENT ON COLUMN unresolved."source_hash" IS 'The node that the edge starts from.';

CREATE OR REPLACE VIEW documents AS
SELECT repo, "path", "folder", "status", "reason", "size_bytes", "modified_at", "content_hash" FROM read_parquet([
    'tables/documents/repo=_documents/build=eaf2f07cf50c1e613c2e/data.parquet'
], hive_partitioning = true, hive_types_autocast = false);
COMMENT ON VIEW documents IS 'Every file of the watched folders, and each folder that was passed over.';
COMMENT ON COLUMN documents."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN documents."path" IS 'The document''s absolute path.';
COMMENT ON COLUMN documents."folder" IS 'The watched folder that holds it.';
COMMENT ON COLUMN documents."status" IS '`indexed`, `skipped` or `failed`.';
COMMENT ON COLUMN documents."reason" IS 'Why it is not indexed.';
COMMENT ON COLUMN documents."size_bytes" IS 'The file''s size.';
COMMENT ON COLUMN documents."modified_at" IS 'When the file was last changed, in UTC.';
COMMENT ON COLUMN documents."content_hash" IS 'The SHA-256 of its bytes, if they were read.';

CREATE OR REPLACE VIEW document_texts AS
SELECT repo, "path", "content_hash", "text", "unit", "starts", "numbers" FROM read_parquet([
    'tables/document_texts/repo=_documents/build=eaf2f07cf50c1e613c2e/data.parquet'
], hive_partitioning = true, hive_types_autocast = false);
COMMENT ON VIEW document_texts IS 'The whole text of each indexed document.';
COMMENT ON COLUMN document_texts."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN document_texts."path" IS 'The document''s absolute path.';
COMMENT ON COLUMN document_texts."content_hash" IS 'The SHA-256 of the file''s bytes.';
COMMENT ON COLUMN document_texts."text" IS 'The text, with `\n` for line ends.';
COMMENT ON COLUMN document_texts."unit" IS 'What places in the file are counted in: `line`, `page`, `slide` or `paragraph`.';
COMMENT ON COLUMN document_texts."starts" IS 'The offset in `text`, in characters from 0, at which each place starts.';
COMMENT ON COLUMN document_texts."numbers" IS 'The number of each of those places, from 1.';

CREATE OR REPLACE VIEW document_chunks AS
SELECT repo, "chunk_id", "path", "start", "text", "unit", "starts", "numbers" FROM read_parquet([
    'tables/document_chunks/repo=_documents/build=eaf2f07cf50c1e613c2e/data.parquet'
], hive_partitioning = true, hive_types_autocast = false);
COMMENT ON VIEW document_chunks IS 'The overlapping pieces of each document, which a search ranks.';
COMMENT ON COLUMN document_chunks."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN document_chunks."chunk_id" IS 'Follows from the chunk''s path and text, so it outlives edits elsewhere.';
COMMENT ON COLUMN document_chunks."path" IS 'The document''s absolute path.';
COMMENT ON COLUMN document_chunks."start" IS 'Its offset in the document''s text, in characters from 0.';
COMMENT ON COLUMN document_chunks."text" IS 'The text, with `\n` for line ends.';
COMMENT ON COLUMN document_chunks."unit" IS 'What places in the file are counted in: `line`, `page`, `slide` or `paragraph`.';
COMMENT ON COLUMN document_chunks."starts" IS 'The offset in `text`, in characters from 0, at which each place starts.';
COMMENT ON COLUMN document_chunks."numbers" IS 'The number of each of those places, from 1.';

CREATE OR REPLACE VIEW document_vectors AS
SELECT repo, "chunk_id", "window_start", "window_end", "input_hash", "vector" FROM read_parquet([
    'tables/document_vectors/repo=_documents/build=eaf2f07cf50c1e613c2e/data.parquet'
], hive_partitioning = true, hive_types_autocast = false);
COMMENT ON VIEW document_vectors IS 'The embeddings of each chunk: one for each window that the model reads whole.';
COMMENT ON COLUMN document_vectors."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN document_vectors."chunk_id" IS 'Follows from the chunk''s path and text, so it outlives edits elsewhere.';
COMMENT ON COLUMN document_vectors."window_start" IS 'The window''s offset in the chunk''s text.';
COMMENT ON COLUMN document_vectors."window_end" IS 'The offset after its last character.';
COMMENT ON COLUMN document_vectors."input_hash" IS 'Follows from the model, the file''s name and the window''s text.';
COMMENT ON COLUMN document_vectors."vector" IS 'The embedding, of length 1.';

CREATE OR REPLACE VIEW document_postings AS
SELECT repo, "term", "chunk_id", "score" FROM read_parquet([
    'tables/document_postings/repo=_documents/build=eaf2f07cf50c1e613c2e/data.parquet'
], hive_partitioning = true, hive_types_autocast = false);
COMMENT ON VIEW document_postings IS 'What each stem adds to each chunk''s BM25 score, sorted by stem.';
COMMENT ON COLUMN document_postings."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN document_postings."term" IS 'A stem.';
COMMENT ON COLUMN document_postings."chunk_id" IS 'Follows from the chunk''s path and text, so it outlives edits elsewhere.';
COMMENT ON COLUMN document_postings."score" IS 'The BM25 weight of the stem in the file''s name and the chunk.';

CREATE OR REPLACE VIEW document_terms AS
SELECT repo, "word", "term" FROM read_parquet([
    'tables/document_terms/repo=_documents/build=eaf2f07cf50c1e613c2e/data.parquet'
], hive_partitioning = true, hive_types_autocast = false);
COMMENT ON VIEW document_terms IS 'The stem of each word in the documents, so that plain SQL can stem a query.';
COMMENT ON COLUMN document_terms."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN document_terms."word" IS 'A word or whole identifier, in lower case.';
COMMENT ON COLUMN document_terms."term" IS 'A stem.';

CREATE OR REPLACE VIEW document_settings AS
SELECT repo, "model", "model_hash", "chunk_size", "chunk_overlap", "version" FROM read_parquet([
    'tables/document_settings/repo=_documents/build=eaf2f07cf50c1e613c2e/data.parquet'
], hive_partitioning = true, hive_types_autocast = false);
COMMENT ON VIEW document_settings IS 'One row: what the documents were indexed with.';
COMMENT ON COLUMN document_settings."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN document_settings."model" IS 'The embedding model''s name on the hub, or its folder.';
COMMENT ON COLUMN document_settings."model_hash" IS 'Follows from the model''s weights and tokenizer.';
COMMENT ON COLUMN document_settings."chunk_size" IS 'The most tokens in a chunk.';
COMMENT ON COLUMN document_settings."chunk_overlap" IS 'The most tokens that a chunk repeats from the one before.';
COMMENT ON COLUMN document_settings."version" IS 'Follows from the code that reads and splits documents.';

CREATE OR REPLACE VIEW entities AS
SELECT repo, "entity_id", "name", "kind", "aliases", "name_keys", "mention_count", "degree" FROM read_parquet([
    'tables/entities/repo=_documents/build=10625e7d6758e0901598/data.parquet'
], hive_partitioning = true, hive_types_autocast = false);
COMMENT ON VIEW entities IS 'The people and things that the documents name.';
COMMENT ON COLUMN entities."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN entities."entity_id" IS 'The entity''s id, which follows from its name.';
COMMENT ON COLUMN entities."name" IS 'Its fullest or most frequent name.';
COMMENT ON COLUMN entities."kind" IS '`person`, `system`, `tool`, `project`, `decision`, `file`, `task` or `concept`.';
COMMENT ON COLUMN entities."aliases" IS 'Its other names.';
COMMENT ON COLUMN entities."name_keys" IS 'Its names without case, separators or plural, for looking it up.';
COMMENT ON COLUMN entities."mention_count" IS 'The sentences that name it.';
COMMENT ON COLUMN entities."degree" IS 'The other entities that it has a relation with.';

CREATE OR REPLACE VIEW entity_mentions AS
SELECT repo, "entity_id", "path", "place", "sentence" FROM read_parquet([
    'tables/entity_mentions/repo=_documents/build=10625e7d6758e0901598/data.parquet'
], hive_partitioning = true, hive_types_autocast = false);
COMMENT ON VIEW entity_mentions IS 'Each sentence that names an entity.';
COMMENT ON COLUMN entity_mentions."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN entity_mentions."entity_id" IS 'The entity''s id, which follows from its name.';
COMMENT ON COLUMN entity_mentions."path" IS 'The document''s absolute path.';
COMMENT ON COLUMN entity_mentions."place" IS 'Where the sentence starts, such as `line 12` or `page 3`.';
COMMENT ON COLUMN entity_mentions."sentence" IS 'The sentence, without its markup.';

CREATE OR REPLACE VIEW entity_relations AS
SELECT repo, "source_id", "relation", "target_id", "path", "place", "sentence" FROM read_parquet([
    'tables/entity_relations/repo=_documents/build=10625e7d6758e0901598/data.parquet'
], hive_partitioning = true, hive_types_autocast = false);
COMMENT ON VIEW entity_relations IS 'Each sentence that asserts a relation. The view `relations` has the names.';
COMMENT ON COLUMN entity_relations."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN entity_relations."source_id" IS 'The entity that the relation starts from.';
COMMENT ON COLUMN entity_relations."relation" IS '`owns`, `depends_on`, `uses`, `worked_on`, `caused` or `supersedes`.';
COMMENT ON COLUMN entity_relations."target_id" IS 'The entity that it leads to.';
COMMENT ON COLUMN entity_relations."path" IS 'The document''s absolute path.';
COMMENT ON COLUMN entity_relations."place" IS 'Where the sentence starts, such as `line 12` or `page 3`.';
COMMENT ON COLUMN entity_relations."sentence" IS 'The sentence, without its markup.';

CREATE OR REPLACE VIEW entity_neighbourhoods AS
SELECT repo, "entity_id", "depth", "source_id", "relation", "target_id" FROM read_parquet([
    'tables/entity_neighbourhoods/repo=_documents/build=10625e7d6758e0901598/data.parquet'
], hive_partitioning = true, hive_types_autocast = false);
COMMENT ON VIEW entity_neighbourhoods IS 'The relations within three steps of each of the best connected entities.';
COMMENT ON COLUMN entity_neighbourhoods."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN entity_neighbourhoods."entity_id" IS 'The entity''s id, which follows from its name.';
COMMENT ON COLUMN entity_neighbourhoods."depth" IS 'The step that reaches the relation, from 1.';
COMMENT ON COLUMN entity_neighbourhoods."source_id" IS 'The entity that the relation starts from.';
COMMENT ON COLUMN entity_neighbourhoods."relation" IS '`owns`, `depends_on`, `uses`, `worked_on`, `caused` or `supersedes`.';
COMMENT ON COLUMN entity_neighbourhoods."target_id" IS 'The entity that it leads to.';

CREATE OR REPLACE VIEW entity_nodes AS
SELECT repo, "entity_id", "node_hash" FROM read_parquet([
    'tables/entity_nodes/repo=_documents/build=10625e7d6758e0901598/data.parquet'
], hive_partitioning = true, hive_types_autocast = false);
COMMENT ON VIEW entity_nodes IS 'The nodes that an entity is: a person''s authors and owners, a file, a symbol, a service.';
COMMENT ON COLUMN entity_nodes."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN entity_nodes."entity_id" IS 'The entity''s id, which follows from its name.';
COMMENT ON COLUMN entity_nodes."node_hash" IS 'SHA-256 of `node`, repository URL, package, symbol and kind.';

CREATE OR REPLACE VIEW files AS
SELECT repo, "path", "language", "content_hash", "file_hash", "size", "status", "reason" FROM read_parquet([
    'tables/files/repo=api/build=a29c759acb87d8db9136/data.parquet',
    'tables/files/repo=web/build=d0872ee6dc35607ce378/data.parquet'
], hive_partitioning = true, hive_types_autocast = false);
COMMENT ON VIEW files IS 'Every file and pruned folder of the repository, with what became of it.';
COMMENT ON COLUMN files."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN files."path" IS 'Relative to the repository''s root; a pruned folder ends in `/`.';
COMMENT ON COLUMN files."language" IS 'The language or format that reads it.';
COMMENT ON COLUMN files."content_hash" IS 'SHA-256 of its bytes, if they were read.';
COMMENT ON COLUMN files."file_hash" IS 'SHA-256 of the repository''s hash, path and content hash.';
COMMENT ON COLUMN files."size" IS 'Its size in bytes, if an extractor reads such files.';
COMMENT ON COLUMN files."status" IS '`indexed`, `partial` (syntax errors), `skipped` or `failed`.';
COMMENT ON COLUMN files."reason" IS 'Why it is not `indexed`.';

CREATE OR REPLACE VIEW definitions AS
SELECT repo, "node_hash", "path", "start_line", "end_line" FROM read_parquet([
    'tables/definitions/repo=api/build=a29c759acb87d8db9136/data.parquet',
    'tables/definitions/repo=web/build=d0872ee6dc35607ce378/data.parquet'
], hive_partitioning = true, hive_types_autocast = false);
COMMENT ON VIEW definitions IS 'Each place that defines a node; a partial or reopened class has several.';
COMMENT ON COLUMN definitions."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN definitions."node_hash" IS 'SHA-256 of `node`, repository URL, package, symbol and kind.';
COMMENT ON COLUMN definitions."path" IS 'The file, relative to the repository''s root.';
COMMENT ON COLUMN definitions."start_line" IS 'The first line, from 1.';
COMMENT ON COLUMN definitions."end_line" IS 'The last line, inclusive.';

CREATE OR REPLACE VIEW adjacency AS
SELECT repo, "source_id", "target_id", "edge_type", "confidence", "path", "line" FROM read_parquet([
    'tables/adjacency/repo=api/build=a29c759acb87d8db9136/data.parquet',
    'tables/adjacency/repo=web/build=d0872ee6dc35607ce378/data.parquet'
], hive_partitioning = true, hive_types_autocast = false);
COMMENT ON VIEW adjacency IS 'The build''s edges between `nodes.node_id`, sorted by target, for traversals.';
COMMENT ON COLUMN adjacency."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN adjacency."source_id" IS 'The `node_id` that the edge starts from.';
COMMENT ON COLUMN adjacency."target_id" IS 'The `node_id` that the edge leads to.';
COMMENT ON COLUMN adjacency."edge_type" IS 'The relation, read from source to target, such as `calls`.';
COMMENT ON COLUMN adjacency."confidence" IS 'How sure the evidence is, from 0 to 1.';
COMMENT ON COLUMN adjacency."path" IS 'The file, relative to the repository''s root.';
COMMENT ON COLUMN adjacency."line" IS 'The line, from 1.';

CREATE OR REPLACE VIEW quarantine AS
SELECT repo, "table_name", "reason", "row" FROM read_parquet([
    'tables/quarantine/repo=api/build=a29c759acb87d8db9136/data.parquet',
    'tables/quarantine/repo=web/build=d0872ee6dc35607ce378/data.parquet'
], hive_partitioning = true, hive_types_autocast = false);
COMMENT ON VIEW quarantine IS 'Rows that failed validation and were left out of the build, and overlays that a fault stopped early.';
COMMENT ON COLUMN quarantine."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN quarantine."table_name" IS 'The table that the row was meant for, or the overlay.';
COMMENT ON COLUMN quarantine."reason" IS 'The rule that it broke.';
COMMENT ON COLUMN quarantine."row" IS 'The row, as JSON.';

CREATE OR REPLACE VIEW merkle AS
SELECT repo, "level", "package", "edge_type", "hash", "edge_count" FROM read_parquet([
    'tables/merkle/repo=api/build=a29c759acb87d8db9136/data.parquet',
    'tables/merkle/repo=web/build=d0872ee6dc35607ce378/data.parquet'
], hive_partitioning = true, hive_types_autocast = false);
COMMENT ON VIEW merkle IS 'The Merkle tree over the edges: a row for each (package, edge type) group, each package, and the root.';
COMMENT ON COLUMN merkle."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN merkle."level" IS '`group`, `package` or `root`.';
COMMENT ON COLUMN merkle."package" IS 'The package of the edges'' source nodes.';
COMMENT ON COLUMN merkle."edge_type" IS 'The relation, read from source to target, such as `calls`.';
COMMENT ON COLUMN merkle."hash" IS 'The hash of this subtree.';
COMMENT ON COLUMN merkle."edge_count" IS 'The edges below it.';

CREATE OR REPLACE VIEW refs AS
-- `read_json` takes thirty times as long for each file. A test of `kind` spares the other kinds' files.
WITH texts AS (
    SELECT split_part(filename, '/', -2) AS repo, 'current' AS kind, content FROM read_text('refs/' || coalesce(getvariable('history_repo'), '*') || '/current.json')
    UNION ALL SELECT split_part(filename, '/', -3), 'day', content FROM read_text('refs/' || coalesce(getvariable('history_repo'), '*') || '/days/*.json')
    UNION ALL SELECT split_part(filename, '/', -3), 'commit', content FROM read_text('refs/' || coalesce(getvariable('history_repo'), '*') || '/commits/*.json')
)
SELECT repo, kind, unnest(from_json(content, '{
    "day": "DATE", "commit": "VARCHAR", "build": "VARCHAR", "snapshot_hash": "VARCHAR",
    "node_count": "BIGINT", "edge_count": "BIGINT", "fingerprint": "VARCHAR", "published_at": "TIMESTAMP",
    "earlier": [{"build": "VARCHAR", "commit": "VARCHAR", "fingerprint": "VARCHAR"}]
}'))
FROM texts;
COMMENT ON VIEW refs IS 'Every name that a build is published under.';
COMMENT ON COLUMN refs.repo IS 'The repository''s name in this lake.';
COMMENT ON COLUMN refs.kind IS '`current`, `day` or `commit`.';
COMMENT ON COLUMN refs.day IS 'The day that the run built for.';
COMMENT ON COLUMN refs.commit IS 'The commit, if the files were exactly that commit''s.';
COMMENT ON COLUMN refs.build IS 'The build''s id.';
COMMENT ON COLUMN refs.snapshot_hash IS 'SHA-256 of `snapshot` and the Merkle root of the build''s edges.';
COMMENT ON COLUMN refs.node_count IS 'The build''s nodes.';
COMMENT ON COLUMN refs.edge_count IS 'The build''s edges.';
COMMENT ON COLUMN refs.fingerprint IS 'Equal for builds that were made with the same settings and version.';
COMMENT ON COLUMN refs.published_at IS 'When the ref was written, in UTC.';
COMMENT ON COLUMN refs.earlier IS 'What earlier runs published for the same day.';

CREATE OR REPLACE VIEW edge_events AS
WITH days AS (
    SELECT repo, day, list_append(earlier, {build: build, commit: commit, fingerprint: fingerprint}) AS steps
    FROM refs WHERE kind = 'day'
),
steps AS (SELECT repo, day, generate_subscripts(steps, 1) AS step, unnest(steps, recursive := true) FROM days),
-- The refs alone decide which builds are neighbours, so a pair that a backfill has split no longer counts.
pairs AS (
    SELECT repo, day, step, commit, lag(build) OVER timeline AS from_build, build AS to_build,
           lag(fingerprint) OVER timeline IS DISTINCT FROM fingerprint AS profile_changed
    FROM steps WINDOW timeline AS (PARTITION BY repo ORDER BY day, step)
)
SELECT repo, day, step, commit, event, edge_type, source, target, path, line, edge_hash, source_hash, target_hash,
       from_build, to_build, profile_changed
FROM pairs JOIN (SELECT repo, build, "from_build", "to_build", "event", "edge_hash", "source_hash", "target_hash", "edge_type", "source", "target", "path", "line" FROM (FROM read_parquet('tables/edge_events/repo=' || coalesce(getvariable('history_repo'), '*') || '/build=*/data.parquet', hive_partitioning = true, hive_types_autocast = false, allow_empty = true) UNION ALL BY NAME SELECT NULL::VARCHAR AS repo, NULL::VARCHAR AS build, NULL::VARCHAR AS "from_build", NULL::VARCHAR AS "to_build", NULL::VARCHAR AS "event", NULL::VARCHAR AS "edge_hash", NULL::VARCHAR AS "source_hash", NULL::VARCHAR AS "target_hash", NULL::VARCHAR AS "edge_type", NULL::VARCHAR AS "source", NULL::VARCHAR AS "target", NULL::VARCHAR AS "path", NULL::INTEGER AS "line" WHERE false)) AS changes USING (repo, from_build, to_build);
COMMENT ON VIEW edge_events IS 'Each edge that was added or removed since the first day that was built.';
COMMENT ON COLUMN edge_events.repo IS 'The repository''s name in this lake.';
COMMENT ON COLUMN edge_events.day IS 'The first day that was built with the change.';
COMMENT ON COLUMN edge_events.step IS 'Which of that day''s builds brought it, from 1.';
COMMENT ON COLUMN edge_events.commit IS 'That build''s commit; null for uncommitted files.';
COMMENT ON COLUMN edge_events.event IS '`added` or `removed`.';
COMMENT ON COLUMN edge_events.edge_type IS 'The relation, such as `calls`.';
COMMENT ON COLUMN edge_events.source IS 'The source node''s qualified name.';
COMMENT ON COLUMN edge_events.target IS 'The target node''s qualified name.';
COMMENT ON COLUMN edge_events.path IS 'The file of its first site, in the build that has the edge.';
COMMENT ON COLUMN edge_events.line IS 'The line of that site.';
COMMENT ON COLUMN edge_events.edge_hash IS 'The edge.';
COMMENT ON COLUMN edge_events.source_hash IS 'The node that the edge starts from.';
COMMENT ON COLUMN edge_events.target_hash IS 'The node that the edge leads to.';
COMMENT ON COLUMN edge_events.from_build IS 'The build before.';
COMMENT ON COLUMN edge_events.to_build IS 'The build after.';
COMMENT ON COLUMN edge_events.profile_changed IS 'Whether settings or codelake''s version changed too, and may be the cause.';

CREATE OR REPLACE VIEW project_members AS
SELECT repo, "project", "linked_build" FROM read_parquet([
    'tables/project_members/repo=api/build=290e03d9147ab6123e6c/data.parquet',
    'tables/project_members/repo=web/build=d09b45876f2b137c9062/data.parquet'
], hive_partitioning = true, hive_types_autocast = false);
COMMENT ON VIEW project_members IS 'The build of each repository that a project was last linked from.';
COMMENT ON COLUMN project_members."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN project_members."project" IS 'The project''s name.';
COMMENT ON COLUMN project_members."linked_build" IS 'The build''s id.';

CREATE OR REPLACE VIEW api_links AS
SELECT repo, "project", "method", "url", "path", "line", "caller_hash", "route_repo", "route_method", "route_url", "route_hash", "match" FROM read_parquet([
    'tables/api_links/repo=api/build=290e03d9147ab6123e6c/data.parquet',
    'tables/api_links/repo=web/build=d09b45876f2b137c9062/data.parquet'
], hive_partitioning = true, hive_types_autocast = false);
COMMENT ON VIEW api_links IS 'One row for each HTTP call that reaches a route of its project.';
COMMENT ON COLUMN api_links."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN api_links."project" IS 'The project''s name.';
COMMENT ON COLUMN api_links."method" IS 'The HTTP method in capitals, or `ANY` for every method.';
COMMENT ON COLUMN api_links."url" IS 'The URL''s path with every prefix, parameters as `{name}`, and no query string.';
COMMENT ON COLUMN api_links."path" IS 'The file that makes the call.';
COMMENT ON COLUMN api_links."line" IS 'The line, from 1.';
COMMENT ON COLUMN api_links."caller_hash" IS 'The node that makes the call.';
COMMENT ON COLUMN api_links."route_repo" IS 'The repository that serves it.';
COMMENT ON COLUMN api_links."route_method" IS 'The HTTP method in capitals, or `ANY` for every method.';
COMMENT ON COLUMN api_links."route_url" IS 'The URL''s path with every prefix, parameters as `{name}`, and no query string.';
COMMENT ON COLUMN api_links."route_hash" IS 'The route''s node.';
COMMENT ON COLUMN api_links."match" IS '`exact`, `parameter` (a value fills one) or `tail` (one URL lacks a prefix).';

CREATE OR REPLACE VIEW unlinked_calls AS
SELECT repo, "project", "method", "url", "path", "line", "caller_hash", "reason", "candidates" FROM read_parquet([
    'tables/unlinked_calls/repo=api/build=290e03d9147ab6123e6c/data.parquet',
    'tables/unlinked_calls/repo=web/build=d09b45876f2b137c9062/data.parquet'
], hive_partitioning = true, hive_types_autocast = false);
COMMENT ON VIEW unlinked_calls IS 'One row for each HTTP call that reaches no route of its project.';
COMMENT ON COLUMN unlinked_calls."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN unlinked_calls."project" IS 'The project''s name.';
COMMENT ON COLUMN unlinked_calls."method" IS 'The HTTP method in capitals, or `ANY` for every method.';
COMMENT ON COLUMN unlinked_calls."url" IS 'The URL''s path with every prefix, parameters as `{name}`, and no query string.';
COMMENT ON COLUMN unlinked_calls."path" IS 'The file that makes the call.';
COMMENT ON COLUMN unlinked_calls."line" IS 'The line, from 1.';
COMMENT ON COLUMN unlinked_calls."caller_hash" IS 'The node that makes the call.';
COMMENT ON COLUMN unlinked_calls."reason" IS '`no_route`, `other_method`, `other_host` or `ambiguous`.';
COMMENT ON COLUMN unlinked_calls."candidates" IS 'The routes that come closest, as `repo/path::METHOD url`.';

CREATE OR REPLACE VIEW name_links AS
SELECT repo, "project", "kind", "name", "symbol", "path", "line", "node_hash", "other_repo", "other_symbol", "other_path", "other_line", "other_hash" FROM read_parquet([
    'tables/name_links/repo=api/build=290e03d9147ab6123e6c/data.parquet',
    'tables/name_links/repo=web/build=d09b45876f2b137c9062/data.parquet'
], hive_partitioning = true, hive_types_autocast = false);
COMMENT ON VIEW name_links IS 'Code in two repositories of a project that meets on the name of a topic, RPC or variable.';
COMMENT ON COLUMN name_links."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN name_links."project" IS 'The project''s name.';
COMMENT ON COLUMN name_links."kind" IS '`topic`, `rpc` or `env_var`.';
COMMENT ON COLUMN name_links."name" IS 'The name that both sides use.';
COMMENT ON COLUMN name_links."symbol" IS 'What publishes to the topic, calls the RPC or reads the variable.';
COMMENT ON COLUMN name_links."path" IS 'The file, relative to the repository''s root.';
COMMENT ON COLUMN name_links."line" IS 'The line, from 1.';
COMMENT ON COLUMN name_links."node_hash" IS 'The node of `symbol`.';
COMMENT ON COLUMN name_links."other_repo" IS 'The repository of the other side.';
COMMENT ON COLUMN name_links."other_symbol" IS 'What subscribes to the topic, implements the RPC or sets the variable.';
COMMENT ON COLUMN name_links."other_path" IS 'The file, relative to the repository''s root.';
COMMENT ON COLUMN name_links."other_line" IS 'The line, from 1.';
COMMENT ON COLUMN name_links."other_hash" IS 'The node of `other_symbol`.';

CREATE OR REPLACE VIEW flow_steps AS
SELECT repo, "project", "view", "position", "layer", "name", "path", "line", "node_hash", "via", "note", "page", "endpoint", "route_hash" FROM read_parquet([
    'tables/flow_steps/repo=api/build=290e03d9147ab6123e6c/data.parquet',
    'tables/flow_steps/repo=web/build=d09b45876f2b137c9062/data.parquet'
], hive_partitioning = true, hive_types_autocast = false);
COMMENT ON VIEW flow_steps IS 'The stored trees behind `flows`. Those of the view `full` end at their endpoints.';
COMMENT ON COLUMN flow_steps."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN flow_steps."project" IS 'The project''s name.';
COMMENT ON COLUMN flow_steps."view" IS '`backend`, `frontend` or `full`.';
COMMENT ON COLUMN flow_steps."position" IS 'Its number among its siblings, after those of its ancestors.';
COMMENT ON COLUMN flow_steps."layer" IS 'What it is, such as `page`, `endpoint`, `service` or `table`.';
COMMENT ON COLUMN flow_steps."name" IS 'Its symbol, URL or name.';
COMMENT ON COLUMN flow_steps."path" IS 'The file, relative to the repository''s root.';
COMMENT ON COLUMN flow_steps."line" IS 'The line, from 1.';
COMMENT ON COLUMN flow_steps."node_hash" IS 'SHA-256 of `node`, repository URL, package, symbol and kind.';
COMMENT ON COLUMN flow_steps."via" IS 'The component that holds a link, or the URL as called.';
COMMENT ON COLUMN flow_steps."note" IS 'Why the tree starts or ends here.';
COMMENT ON COLUMN flow_steps."page" IS 'The URL of the page that a full flow starts from.';
COMMENT ON COLUMN flow_steps."endpoint" IS 'The method and URL of the first endpoint on the way.';
COMMENT ON COLUMN flow_steps."route_hash" IS 'That endpoint''s node.';

CREATE OR REPLACE VIEW postings AS
SELECT repo, "term", "node_id", "score", "name_share" FROM read_parquet([
    'tables/postings/repo=api/build=a29c759acb87d8db9136/data.parquet',
    'tables/postings/repo=web/build=d0872ee6dc35607ce378/data.parquet'
], hive_partitioning = true, hive_types_autocast = false);
COMMENT ON VIEW postings IS 'What each stem adds to each node''s BM25 score, sorted by stem.';
COMMENT ON COLUMN postings."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN postings."term" IS 'A stem.';
COMMENT ON COLUMN postings."node_id" IS 'The node, as `nodes.node_id` of the same repository.';
COMMENT ON COLUMN postings."score" IS 'The BM25 weight of the stem in the node''s name, path, signature, doc and uses.';
COMMENT ON COLUMN postings."name_share" IS 'The share of the node''s name that the stem makes up.';

CREATE OR REPLACE VIEW terms AS
SELECT repo, "word", "term" FROM read_parquet([
    'tables/terms/repo=api/build=a29c759acb87d8db9136/data.parquet',
    'tables/terms/repo=web/build=d0872ee6dc35607ce378/data.parquet'
], hive_partitioning = true, hive_types_autocast = false);
COMMENT ON VIEW terms IS 'The stem of each word in the build, so that plain SQL can stem a query.';
COMMENT ON COLUMN terms."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN terms."word" IS 'A word or whole identifier, in lower case.';
COMMENT ON COLUMN terms."term" IS 'A stem.';

CREATE OR REPLACE VIEW routes AS
SELECT repo, "method", "url", "handler_path", "handler_name", "is_test", "framework", "path", "line", "route_hash", "handler_hash", "handler_start_line", "handler_end_line" FROM read_parquet([
    'tables/routes/repo=api/build=a29c759acb87d8db9136/data.parquet',
    'tables/routes/repo=web/build=d0872ee6dc35607ce378/data.parquet'
], hive_partitioning = true, hive_types_autocast = false);
COMMENT ON VIEW routes IS 'One row for each method and URL that a handler serves.';
COMMENT ON COLUMN routes."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN routes."method" IS 'The HTTP method in capitals, or `ANY` for every method.';
COMMENT ON COLUMN routes."url" IS 'The URL''s path with every prefix, parameters as `{name}`, and no query string.';
COMMENT ON COLUMN routes."handler_path" IS 'The file that defines the handler, or else that declares the route.';
COMMENT ON COLUMN routes."handler_name" IS 'The handler''s name; null if it is anonymous or external.';
COMMENT ON COLUMN routes."is_test" IS 'Whether it is written in test code.';
COMMENT ON COLUMN routes."framework" IS 'The framework that serves it.';
COMMENT ON COLUMN routes."path" IS 'The file that declares the route.';
COMMENT ON COLUMN routes."line" IS 'The line, from 1.';
COMMENT ON COLUMN routes."route_hash" IS 'The route''s node.';
COMMENT ON COLUMN routes."handler_hash" IS 'The handler''s node; for an anonymous one, the node around it.';
COMMENT ON COLUMN routes."handler_start_line" IS 'The first line of an anonymous handler.';
COMMENT ON COLUMN routes."handler_end_line" IS 'The last line of an anonymous handler.';

CREATE OR REPLACE VIEW api_calls AS
SELECT repo, "method", "url", "path", "is_test", "line", "caller_path", "caller_hash", "host" FROM read_parquet([
    'tables/api_calls/repo=api/build=a29c759acb87d8db9136/data.parquet',
    'tables/api_calls/repo=web/build=d0872ee6dc35607ce378/data.parquet'
], hive_partitioning = true, hive_types_autocast = false);
COMMENT ON VIEW api_calls IS 'One row for each HTTP request that the code makes.';
COMMENT ON COLUMN api_calls."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN api_calls."method" IS 'The HTTP method in capitals, or `ANY` for every method.';
COMMENT ON COLUMN api_calls."url" IS 'The URL''s path with every prefix, parameters as `{name}`, and no query string.';
COMMENT ON COLUMN api_calls."path" IS 'The file in which the URL''s text is written.';
COMMENT ON COLUMN api_calls."is_test" IS 'Whether it is written in test code.';
COMMENT ON COLUMN api_calls."line" IS 'The line of the call in `caller_path`.';
COMMENT ON COLUMN api_calls."caller_path" IS 'The file that makes the call, or that calls the wrapper that does.';
COMMENT ON COLUMN api_calls."caller_hash" IS 'The node that makes the call, or that calls the wrapper that does.';
COMMENT ON COLUMN api_calls."host" IS 'The host, if the URL names one.';

CREATE OR REPLACE VIEW pages AS
SELECT repo, "url", "path", "line", "page_hash" FROM read_parquet([
    'tables/pages/repo=api/build=a29c759acb87d8db9136/data.parquet',
    'tables/pages/repo=web/build=d0872ee6dc35607ce378/data.parquet'
], hive_partitioning = true, hive_types_autocast = false);
COMMENT ON VIEW pages IS 'One row for each page of a frontend.';
COMMENT ON COLUMN pages."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN pages."url" IS 'The URL''s path with every prefix, parameters as `{name}`, and no query string.';
COMMENT ON COLUMN pages."path" IS 'The file that declares the page''s route.';
COMMENT ON COLUMN pages."line" IS 'The line, from 1.';
COMMENT ON COLUMN pages."page_hash" IS 'The page''s node, which `renders` its components.';

CREATE OR REPLACE VIEW calls AS
SELECT edges.repo, source.symbol AS caller, edges.path, edges.line, source.is_test,
       target.symbol AS callee, target.kind AS callee_kind, target.repo AS callee_repo, target.path AS callee_path,
       target.start_line AS callee_line, provenance, confidence, source_hash, target_hash
FROM edges
JOIN nodes AS source ON source.node_hash = source_hash
JOIN nodes AS target ON target.node_hash = target_hash
WHERE edge_type = 'calls';
COMMENT ON VIEW calls IS 'One row for each caller and callee, with the names of both.';
COMMENT ON COLUMN calls.repo IS 'The repository''s name in this lake.';
COMMENT ON COLUMN calls.caller IS 'The symbol that calls; for top-level code, its file.';
COMMENT ON COLUMN calls.path IS 'The file of the first call.';
COMMENT ON COLUMN calls.line IS 'The line of the first call.';
COMMENT ON COLUMN calls.is_test IS 'Whether the caller is test code.';
COMMENT ON COLUMN calls.callee IS 'The symbol that is called.';
COMMENT ON COLUMN calls.callee_kind IS 'Its kind; `external` if the repository does not define it.';
COMMENT ON COLUMN calls.callee_repo IS 'The repository of its node.';
COMMENT ON COLUMN calls.callee_path IS 'The file that defines it; null if it is external.';
COMMENT ON COLUMN calls.callee_line IS 'Its first line.';
COMMENT ON COLUMN calls.provenance IS 'How the edge was found.';
COMMENT ON COLUMN calls.confidence IS 'How sure the evidence is, from 0 to 1.';
COMMENT ON COLUMN calls.source_hash IS 'The caller''s node.';
COMMENT ON COLUMN calls.target_hash IS 'The callee''s node.';

CREATE OR REPLACE VIEW coverage AS
WITH by_status AS (
    SELECT repo,
           count(*) FILTER (status = 'indexed') AS indexed, count(*) FILTER (status = 'partial') AS partial,
           count(*) FILTER (status = 'skipped') AS skipped, count(*) FILTER (status = 'failed') AS failed
    FROM files GROUP BY repo
),
placed AS (SELECT repo, count(*) AS found FROM sites GROUP BY repo),
missed AS (SELECT repo, count(*) AS lost FROM unresolved GROUP BY repo)
SELECT repo, indexed, partial, skipped, failed, coalesce(lost, 0) AS unresolved,
       round(found / (found + coalesce(lost, 0)), 3) AS resolved_share
FROM by_status LEFT JOIN placed USING (repo) LEFT JOIN missed USING (repo);
COMMENT ON VIEW coverage IS 'How much of each repository is in the graph.';
COMMENT ON COLUMN coverage.repo IS 'The repository''s name in this lake.';
COMMENT ON COLUMN coverage.indexed IS 'Files read in full.';
COMMENT ON COLUMN coverage.partial IS 'Files read in spite of syntax errors.';
COMMENT ON COLUMN coverage.skipped IS 'Files and folders left out on purpose.';
COMMENT ON COLUMN coverage.failed IS 'Files that could not be read.';
COMMENT ON COLUMN coverage.unresolved IS 'References without an edge.';
COMMENT ON COLUMN coverage.resolved_share IS 'The share of references that have an edge.';

CREATE OR REPLACE VIEW crossings AS
SELECT s.repo AS source_repo, s.node_id AS source_id, t.repo AS target_repo, t.node_id AS target_id,
       edge_type, confidence, e.repo, e.path, e.line
FROM (FROM (SELECT repo, "edge_hash", "source_hash", "target_hash", "edge_type", "provenance", "confidence", "path", "line" FROM read_parquet([
    'tables/cross_repo_edges/repo=web/build=7214b7b81b28107f4897/data.parquet'
], hive_partitioning = true, hive_types_autocast = false)) UNION ALL FROM (SELECT repo, "edge_hash", "source_hash", "target_hash", "edge_type", "provenance", "confidence", "path", "line" FROM read_parquet([
    'tables/project_edges/repo=api/build=c3e3b3b2a3e733d7ffbe/data.parquet',
    'tables/project_edges/repo=web/build=8208fb3dbf7bdc8d85cd/data.parquet'
], hive_partitioning = true, hive_types_autocast = false))) AS e
JOIN nodes s ON s.node_hash = source_hash JOIN nodes t ON t.node_hash = target_hash;
COMMENT ON VIEW crossings IS 'What `adjacency` lacks: the edges between repositories and those of projects, by `node_id`.';
COMMENT ON COLUMN crossings.source_repo IS 'The repository of the node that the edge starts from.';
COMMENT ON COLUMN crossings.source_id IS 'The `node_id` that the edge starts from.';
COMMENT ON COLUMN crossings.target_repo IS 'The repository of the node that the edge leads to.';
COMMENT ON COLUMN crossings.target_id IS 'The `node_id` that the edge leads to.';
COMMENT ON COLUMN crossings.edge_type IS 'The relation, read from source to target, such as `calls`.';
COMMENT ON COLUMN crossings.confidence IS 'How sure the evidence is, from 0 to 1.';
COMMENT ON COLUMN crossings.repo IS 'The repository in which the edge is written.';
COMMENT ON COLUMN crossings.path IS 'The file of its first site.';
COMMENT ON COLUMN crossings.line IS 'The line of that site.';

CREATE OR REPLACE VIEW document_duplicates AS
SELECT repo, list(DISTINCT path ORDER BY path) AS paths, text
FROM document_chunks
GROUP BY repo, text
HAVING count(DISTINCT path) > 1;
COMMENT ON VIEW document_duplicates IS 'Each chunk whose text is in several documents.';
COMMENT ON COLUMN document_duplicates.repo IS 'Always `_documents`.';
COMMENT ON COLUMN document_duplicates.paths IS 'The documents that hold it.';
COMMENT ON COLUMN document_duplicates.text IS 'The chunk''s text.';

CREATE OR REPLACE VIEW edge_weights AS
SELECT edge_type, weight::DECIMAL(3, 2) AS weight FROM (VALUES ('calls', 1.0), ('implements', 0.8), ('overrides', 0.8), ('implements_rpc', 0.8), ('extends', 0.7), ('handles_route', 0.7), ('tests', 0.6), ('accesses_field', 0.6), ('consumes_rpc', 0.6), ('imports', 0.5), ('depends_on', 0.5), ('consumes_endpoint', 0.5), ('type_hint_of', 0.5), ('co_tested_with', 0.5), ('tested_by', 0.5), ('executes_process', 0.5), ('renders', 0.5), ('references', 0.4), ('throws', 0.4), ('reads_env', 0.4), ('deployed_by', 0.4), ('inherits', 0.3), ('decorates', 0.3), ('publishes', 0.3), ('subscribes', 0.3), ('deploys', 0.3), ('exposes', 0.3), ('configures', 0.3), ('connects_to', 0.3), ('gated_by_flag', 0.3), ('navigates_to', 0.3), ('documents', 0.2), ('similar_to', 0.15), ('contains', 0.0), ('member_of', 0.0), ('owned_by', 0.0), ('authored_by', 0.0)) AS listed(edge_type, weight);
COMMENT ON VIEW edge_weights IS 'Every edge type, with its share in the random walk behind `context`.';
COMMENT ON COLUMN edge_weights.edge_type IS 'The relation.';
COMMENT ON COLUMN edge_weights.weight IS 'From 0, never followed, to 1.';

CREATE OR REPLACE VIEW flows AS
WITH steps AS (
    FROM flow_steps
    UNION ALL BY NAME
    -- An endpoint's tree is stored once, and hung below each page that calls it.
    SELECT below.* REPLACE (called.view AS view, called.position || below.position[3:] AS position, called.page AS page)
    FROM flow_steps AS called JOIN flow_steps AS below USING (project, route_hash)
    WHERE called.view = 'full' AND below.view = 'backend' AND len(below.position) > 2
)
SELECT project, view, position, len(position) - 1 AS depth, layer, name, repo, path, line, via, note, page, endpoint,
       node_hash
FROM steps;
COMMENT ON VIEW flows IS 'One row for each step of each project''s flow trees.';
COMMENT ON COLUMN flows.project IS 'The project''s name.';
COMMENT ON COLUMN flows.view IS '`backend`, `frontend` or `full`.';
COMMENT ON COLUMN flows.position IS 'Its place in the tree, to order by; its parent''s lacks the last number.';
COMMENT ON COLUMN flows.depth IS 'The levels between it and its app.';
COMMENT ON COLUMN flows.layer IS '`app`, `page`, `link`, `endpoint`, `controller`, `service`, `repository`, `table`, `topic` or `rpc`.';
COMMENT ON COLUMN flows.name IS 'Its symbol, URL or name.';
COMMENT ON COLUMN flows.repo IS 'The repository''s name in this lake.';
COMMENT ON COLUMN flows.path IS 'The file that defines it.';
COMMENT ON COLUMN flows.line IS 'The line, from 1.';
COMMENT ON COLUMN flows.via IS 'The component that holds a link, or the URL as called.';
COMMENT ON COLUMN flows.note IS 'Why the tree starts or ends here, such as `unreached`, `repeated` or `no_route`.';
COMMENT ON COLUMN flows.page IS 'The URL of the page that a full flow starts from.';
COMMENT ON COLUMN flows.endpoint IS 'The method and URL of the first endpoint on the way.';
COMMENT ON COLUMN flows.node_hash IS 'Its node, if it has one.';

CREATE OR REPLACE VIEW hotspots AS
WITH fan_in AS (
    SELECT target_hash AS node_hash, count(DISTINCT source_hash) AS caller_count
    FROM calls WHERE NOT is_test AND source_hash <> target_hash GROUP BY ALL
),
churn AS (
    SELECT source_hash AS node_hash, count(DISTINCT day) AS changed_days
    FROM edge_events
    WHERE edge_type IN ('calls', 'accesses_field', 'references', 'throws') AND NOT profile_changed
    GROUP BY ALL
)
SELECT repo, symbol, kind, path, start_line AS line, end_line - start_line + 1 AS lines,
       coalesce(fan_in.caller_count, 0) AS caller_count, coalesce(churn.changed_days, 0) AS changed_days,
       (1 + coalesce(fan_in.caller_count, 0)) * (1 + coalesce(churn.changed_days, 0)) AS score, node_hash
FROM nodes LEFT JOIN fan_in USING (node_hash) LEFT JOIN churn USING (node_hash)
WHERE kind IN ('function', 'method', 'constructor') AND NOT is_test;
COMMENT ON VIEW hotspots IS 'Functions and methods outside tests, scored by how much calls them and how often they change.';
COMMENT ON COLUMN hotspots.repo IS 'The repository''s name in this lake.';
COMMENT ON COLUMN hotspots.symbol IS 'The dotted nesting inside its file.';
COMMENT ON COLUMN hotspots.kind IS 'Its kind, such as `function`.';
COMMENT ON COLUMN hotspots.path IS 'The file that defines it.';
COMMENT ON COLUMN hotspots.line IS 'Its first line.';
COMMENT ON COLUMN hotspots.lines IS 'Its length in lines.';
COMMENT ON COLUMN hotspots.caller_count IS 'The other symbols that call it, outside tests.';
COMMENT ON COLUMN hotspots.changed_days IS 'The built days on which what it calls, reads or throws changed; 0 without history.';
COMMENT ON COLUMN hotspots.score IS '(1 + `caller_count`) times (1 + `changed_days`).';
COMMENT ON COLUMN hotspots.node_hash IS 'Its node.';

CREATE OR REPLACE VIEW ownership AS
WITH people AS (
    SELECT source_hash AS node_hash,
           list(DISTINCT person.symbol ORDER BY person.symbol) FILTER (edge_type = 'owned_by') AS owners,
           min(person.name) FILTER (edge_type = 'authored_by') AS author,
           min(person.symbol) FILTER (edge_type = 'authored_by') AS author_email
    FROM edges JOIN nodes AS person ON person.node_hash = target_hash
    WHERE edge_type IN ('owned_by', 'authored_by')
    GROUP BY source_hash
)
SELECT repo, path, coalesce(owners, []) AS owners, author, author_email, end_line AS lines, is_test
FROM nodes LEFT JOIN people USING (node_hash)
WHERE kind = 'file';
COMMENT ON VIEW ownership IS 'Each indexed file with its owners by CODEOWNERS and its main author by `git blame`.';
COMMENT ON COLUMN ownership.repo IS 'The repository''s name in this lake.';
COMMENT ON COLUMN ownership.path IS 'The file, relative to the repository''s root.';
COMMENT ON COLUMN ownership.owners IS 'Its teams and users; empty if no rule names any.';
COMMENT ON COLUMN ownership.author IS 'Who last changed most of its lines; null without blame.';
COMMENT ON COLUMN ownership.author_email IS 'That author''s address.';
COMMENT ON COLUMN ownership.lines IS 'Its length in lines.';
COMMENT ON COLUMN ownership.is_test IS 'Whether it is test code.';

CREATE OR REPLACE VIEW package_dependencies AS
WITH placed AS (
    SELECT repo, node_hash, if(contains(path, '/'), regexp_replace(path, '/[^/]*$', ''), '.') AS folder
    FROM nodes WHERE path IS NOT NULL AND NOT is_test AND kind <> 'package'
)
SELECT source.repo, source.folder, target.repo AS target_repo, target.folder AS target_folder,
       count(*) AS uses, count(DISTINCT edges.path) AS using_files,
       min((edges.path, edges.line))[1] AS path, min((edges.path, edges.line))[2] AS line
FROM edges
JOIN placed AS source ON source.node_hash = source_hash
JOIN placed AS target ON target.node_hash = target_hash
WHERE edge_type IN (
        'imports', 'calls', 'extends', 'implements', 'type_hint_of', 'references', 'accesses_field', 'throws', 'renders'
    )
  AND provenance NOT IN ('interface_type_hint_propagation', 'type_hint_resolved')
  AND (source.repo, source.folder) <> (target.repo, target.folder)
GROUP BY source.repo, source.folder, target.repo, target.folder;
COMMENT ON VIEW package_dependencies IS 'Which folder''s code uses which other folder''s. Tests and external names are left out.';
COMMENT ON COLUMN package_dependencies.repo IS 'The repository''s name in this lake.';
COMMENT ON COLUMN package_dependencies.folder IS 'The folder that depends; `.` is the root.';
COMMENT ON COLUMN package_dependencies.target_repo IS 'The repository of the folder that it depends on.';
COMMENT ON COLUMN package_dependencies.target_folder IS 'The folder that it depends on.';
COMMENT ON COLUMN package_dependencies.uses IS 'The edges from one to the other.';
COMMENT ON COLUMN package_dependencies.using_files IS 'The files that those edges are written in.';
COMMENT ON COLUMN package_dependencies.path IS 'The first of those files.';
COMMENT ON COLUMN package_dependencies.line IS 'The first line there that shows the dependency.';

CREATE OR REPLACE VIEW projects AS
SELECT project, repo, linked_build, build AS current_build,
       bool_or(linked_build IS DISTINCT FROM build) OVER (PARTITION BY project) AS is_outdated
FROM project_members LEFT JOIN (SELECT repo, build FROM refs WHERE kind = 'current') USING (repo);
COMMENT ON VIEW projects IS 'One row for each repository of each linked project.';
COMMENT ON COLUMN projects.project IS 'The project''s name.';
COMMENT ON COLUMN projects.repo IS 'The repository''s name in this lake.';
COMMENT ON COLUMN projects.linked_build IS 'The build that the project was last linked from.';
COMMENT ON COLUMN projects.current_build IS 'The repository''s current build.';
COMMENT ON COLUMN projects.is_outdated IS 'Whether any repository of the project has moved on since.';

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

CREATE OR REPLACE VIEW snapshots AS
-- Windows, not joins, so that the refs are read once and a test of `repo` comes before they are parsed.
WITH marked AS (
    SELECT *, kind <> 'commit' AND row_number() OVER (PARTITION BY repo, day ORDER BY kind = 'commit', kind = 'current') = 1
              AS ends_day
    FROM refs
)
SELECT repo, if(ends_day, day, NULL) AS day, commit, build, snapshot_hash, node_count, edge_count, fingerprint, published_at,
       ends_day AND bool_or(kind = 'current') OVER (PARTITION BY repo, marked.day, build) AS is_current
FROM marked
QUALIFY ends_day OR kind = 'commit' AND NOT bool_or(ends_day) OVER (PARTITION BY repo, commit);
COMMENT ON VIEW snapshots IS 'A row for each day that was built, and for each other commit that was.';
COMMENT ON COLUMN snapshots.repo IS 'The repository''s name in this lake.';
COMMENT ON COLUMN snapshots.day IS 'The day that ended with this build; null for a commit that ended none.';
COMMENT ON COLUMN snapshots.commit IS 'The commit, if the files were exactly that commit''s.';
COMMENT ON COLUMN snapshots.build IS 'The build''s id.';
COMMENT ON COLUMN snapshots.snapshot_hash IS 'SHA-256 of `snapshot` and the Merkle root of the build''s edges.';
COMMENT ON COLUMN snapshots.node_count IS 'The build''s nodes.';
COMMENT ON COLUMN snapshots.edge_count IS 'The build''s edges.';
COMMENT ON COLUMN snapshots.fingerprint IS 'Equal for builds that were made with the same settings and version.';
COMMENT ON COLUMN snapshots.published_at IS 'When the ref was written, in UTC.';
COMMENT ON COLUMN snapshots.is_current IS 'Whether the other views show this build.';

CREATE OR REPLACE VIEW timings AS
WITH runs AS (
    SELECT split_part(filename, '/', -2) AS repo, from_json(content, '{
        "build": "VARCHAR", "finished_at": "TIMESTAMP",
        "timings": [{"stage": "VARCHAR", "step": "VARCHAR", "seconds": "DOUBLE"}]
    }') AS run
    FROM read_text('runs/' || coalesce(getvariable('history_repo'), '*') || '/*.json')
)
SELECT repo, run.build, run.finished_at, unnest(run.timings, recursive := true) FROM runs;
COMMENT ON VIEW timings IS 'How long each stage of each run took.';
COMMENT ON COLUMN timings.repo IS 'The repository''s name in this lake.';
COMMENT ON COLUMN timings.build IS 'The build that the run made or found.';
COMMENT ON COLUMN timings.finished_at IS 'When the run ended, in UTC.';
COMMENT ON COLUMN timings.stage IS 'One of the six stages.';
COMMENT ON COLUMN timings.step IS 'A part of the stage; null for the whole stage.';
COMMENT ON COLUMN timings.seconds IS 'Wall-clock time.';

CREATE OR REPLACE VIEW unreachable_pages AS
SELECT repo, url, path, line, page_hash
FROM pages p
WHERE url NOT IN ('/', '/404', '/500') AND NOT ends_with(url, '/*')
  AND NOT EXISTS (
      SELECT 1 FROM edges link
      WHERE link.repo = p.repo AND link.edge_type = 'navigates_to' AND link.target_hash = p.page_hash
  );
COMMENT ON VIEW unreachable_pages IS 'The pages that no link leads to, other than the home page and the error pages.';
COMMENT ON COLUMN unreachable_pages.repo IS 'The repository''s name in this lake.';
COMMENT ON COLUMN unreachable_pages.url IS 'The page''s URL, with parameters as `{name}`.';
COMMENT ON COLUMN unreachable_pages.path IS 'The file that declares the page''s route.';
COMMENT ON COLUMN unreachable_pages.line IS 'The line of that declaration.';
COMMENT ON COLUMN unreachable_pages.page_hash IS 'The page''s node.';

CREATE OR REPLACE VIEW unreferenced_symbols AS
WITH RECURSIVE uses AS MATERIALIZED (
    SELECT source_hash, target_hash FROM edges
    WHERE source_hash <> target_hash AND edge_type IN (
        'calls', 'references', 'accesses_field', 'extends', 'implements', 'type_hint_of', 'throws', 'renders', 'decorates'
    )
),
entry_points AS (
    SELECT source_hash AS node_hash FROM edges WHERE edge_type IN ('handles_route', 'implements_rpc', 'subscribes')
    UNION
    SELECT node_hash FROM nodes WHERE name IN ('main', 'Main') OR (language, name) = ('go', 'init')
),
membership AS (SELECT source_hash AS member, target_hash AS holder FROM edges WHERE edge_type = 'member_of'),
in_use AS (
    SELECT target_hash AS node_hash FROM uses
    UNION FROM entry_points
    UNION SELECT source_hash FROM edges WHERE edge_type IN ('overrides', 'decorates')
    -- A type is in use when code outside it names a member, as a call of its constructor does.
    UNION SELECT inside.holder FROM uses
    JOIN membership AS inside ON inside.member = target_hash
    LEFT JOIN membership AS outside ON outside.member = source_hash
    WHERE outside.holder IS DISTINCT FROM inside.holder
    UNION SELECT holder FROM membership JOIN entry_points ON member = node_hash
),
locals AS (
    SELECT target_hash AS node_hash FROM edges JOIN nodes ON node_hash = source_hash
    WHERE edge_type = 'contains' AND kind IN ('function', 'method', 'constructor')
),
bases AS MATERIALIZED (SELECT source_hash, target_hash FROM edges WHERE edge_type IN ('extends', 'implements')),
-- A library may call any member of a type that is built on it, and so may a type that looks members up by name.
open_types (holder, reason) AS (
    SELECT node_hash, 'library_base' FROM nodes WHERE kind = 'external'
    UNION
    SELECT holder, 'reflection' FROM membership JOIN uses ON source_hash = member JOIN nodes ON node_hash = target_hash
    WHERE kind = 'external' AND regexp_full_match(symbol, '(builtins|Object|Kernel)\.(getattr|(public_)?send)')
    UNION
    SELECT source_hash, reason FROM bases JOIN open_types ON holder = target_hash
),
open_members AS (SELECT member AS node_hash, min(reason) AS reason FROM membership JOIN open_types USING (holder) GROUP BY ALL),
used_names AS (SELECT repo, string_split(name, '.')[-1] AS name FROM nodes SEMI JOIN uses ON node_hash = target_hash),
missed AS (SELECT repo, name, count(*) AS possible_uses FROM unresolved GROUP BY ALL)
SELECT repo, symbol, kind, path, start_line AS line, end_line - start_line + 1 AS lines, visibility,
       coalesce(possible_uses, 0) AS possible_uses,
       CASE WHEN possible_uses > 0 THEN 'unresolved_name'
            WHEN reason IS NOT NULL THEN reason
            -- An exported method may satisfy any library's interface without saying so.
            WHEN (language, kind, visibility) = ('go', 'method', 'public') THEN 'library_base'
            WHEN node_hash IN (SELECT source_hash FROM bases) THEN 'subtype'
            WHEN node_hash IN (SELECT target_hash FROM edges WHERE edge_type = 'overrides') THEN 'overridden'
            WHEN language NOT IN ('java', 'csharp') AND (repo, name) IN (SELECT (repo, name) FROM used_names) THEN 'namesake'
       END AS doubt,
       node_hash
FROM nodes ANTI JOIN in_use USING (node_hash) ANTI JOIN locals USING (node_hash)
LEFT JOIN open_members USING (node_hash) LEFT JOIN missed USING (repo, name)
WHERE kind IN ('function', 'method', 'class', 'struct', 'interface', 'trait', 'enum', 'record') AND NOT is_test
  -- The language calls these: hooks and operators.
  AND NOT regexp_full_match(name, '__\w+__|constructor|(operator)?[ -/:-@\[-^|~]+')
  AND NOT (language = 'ruby' AND regexp_full_match(name, 'initialize.*|inherited|included|extended|.*_missing\??'));
COMMENT ON VIEW unreferenced_symbols IS 'Functions, methods and types outside tests that nothing in the lake names: candidates for dead code.';
COMMENT ON COLUMN unreferenced_symbols.repo IS 'The repository''s name in this lake.';
COMMENT ON COLUMN unreferenced_symbols.symbol IS 'The dotted nesting inside its file.';
COMMENT ON COLUMN unreferenced_symbols.kind IS 'Its kind, such as `function`.';
COMMENT ON COLUMN unreferenced_symbols.path IS 'The file that defines it.';
COMMENT ON COLUMN unreferenced_symbols.line IS 'Its first line.';
COMMENT ON COLUMN unreferenced_symbols.lines IS 'Its length in lines.';
COMMENT ON COLUMN unreferenced_symbols.visibility IS 'Who may use it, such as `public` or `private`.';
COMMENT ON COLUMN unreferenced_symbols.possible_uses IS 'Unresolved references of its name; any of them may lead to it.';
COMMENT ON COLUMN unreferenced_symbols.doubt IS 'Why it may run all the same: `unresolved_name`, `library_base`, `reflection`, `subtype`, `overridden` or `namesake`.';
COMMENT ON COLUMN unreferenced_symbols.node_hash IS 'Its node.';

CREATE OR REPLACE VIEW untested_symbols AS
WITH RECURSIVE on_a_library (holder) AS (
    SELECT node_hash FROM nodes WHERE kind = 'external'
    UNION
    SELECT source_hash FROM edges JOIN on_a_library ON holder = target_hash WHERE edge_type IN ('extends', 'implements')
),
steps AS MATERIALIZED (
    SELECT source_hash AS here, target_hash AS there, edge_type NOT IN ('member_of', 'extends') AS is_sure FROM edges
    WHERE edge_type IN (
        'calls', 'renders', 'references', 'accesses_field', 'consumes_endpoint', 'consumes_rpc', 'member_of', 'extends'
    )
    -- A method may run its overrides, a route runs its handler, and a definition runs its decorators.
    UNION SELECT target_hash, source_hash, true FROM edges
    WHERE edge_type IN ('overrides', 'handles_route', 'implements_rpc', 'decorates')
    -- An unresolved reference may lead to anything of its name.
    UNION SELECT source_hash, repo || ' ' || name, false FROM unresolved
    UNION SELECT repo || ' ' || name, node_hash, false FROM nodes
    -- A decorator may register what it decorates.
    UNION SELECT source_hash, target_hash, false FROM edges WHERE edge_type = 'decorates'
    -- The language or a library may call these members of a type that is in use.
    UNION SELECT target_hash, source_hash, false FROM edges JOIN nodes ON node_hash = source_hash
    WHERE edge_type = 'member_of' AND (regexp_full_match(name, '__\w+__|equals|hashCode|toString') OR target_hash IN (FROM on_a_library))
),
reached (node_hash, is_sure) AS (
    SELECT node_hash, true FROM nodes WHERE is_test
    UNION
    SELECT there, reached.is_sure AND steps.is_sure FROM reached JOIN steps ON here = node_hash
),
best AS (SELECT node_hash, bool_or(is_sure) AS is_sure FROM reached GROUP BY ALL)
SELECT repo, symbol, kind, path, start_line AS line, end_line - start_line + 1 AS lines, visibility,
       is_sure IS NOT NULL AS may_be_reached, node_hash
FROM nodes LEFT JOIN best USING (node_hash)
WHERE kind IN ('function', 'method', 'constructor') AND is_sure IS NOT TRUE;
COMMENT ON VIEW untested_symbols IS 'Functions and methods that no chain of edges leads to from test code. It is not measured coverage.';
COMMENT ON COLUMN untested_symbols.repo IS 'The repository''s name in this lake.';
COMMENT ON COLUMN untested_symbols.symbol IS 'The dotted nesting inside its file.';
COMMENT ON COLUMN untested_symbols.kind IS 'Its kind, such as `function`.';
COMMENT ON COLUMN untested_symbols.path IS 'The file that defines it.';
COMMENT ON COLUMN untested_symbols.line IS 'Its first line.';
COMMENT ON COLUMN untested_symbols.lines IS 'Its length in lines.';
COMMENT ON COLUMN untested_symbols.visibility IS 'Who may use it, such as `public` or `private`.';
COMMENT ON COLUMN untested_symbols.may_be_reached IS 'Whether a chain might, through an unresolved name, a decorator, the language or a library.';
COMMENT ON COLUMN untested_symbols.node_hash IS 'Its node.';

CREATE OR REPLACE MACRO builds_at(as_of) AS TABLE
SELECT repo, arg_max(build, (day, kind = 'day')) AS build
FROM refs
WHERE kind <> 'commit' AND day <= as_of::DATE
GROUP BY repo;
COMMENT ON MACRO TABLE builds_at IS 'Each repository''s build of the latest day that is not after a day.';

CREATE OR REPLACE MACRO framework_arcs() AS TABLE
WITH entered AS MATERIALIZED (
    SELECT DISTINCT repo, edge_type = 'renders' AS is_rendered, if(is_rendered, target_id, source_id) AS node_id
    FROM adjacency WHERE edge_type IN ('renders', 'handles_route')
),
frontend AS MATERIALIZED (
    SELECT repo, node_id, kind, path, start_line, end_line FROM nodes
    WHERE repo IN (SELECT repo FROM entered WHERE is_rendered) AND kind IN ('file', 'variable', 'constant')
),
-- Top-level code acts from its file, also in `export default connect(Cart)`, whose value is what gets rendered.
filling AS MATERIALIZED (
    SELECT e.repo, filled.node_id AS source_id, target_id, edge_type, confidence, e.path, line
    FROM adjacency AS e
    JOIN frontend AS file ON e.repo = file.repo AND source_id = file.node_id AND file.kind = 'file'
    JOIN frontend AS filled ON e.repo = filled.repo AND e.path = filled.path AND filled.kind <> 'file'
    WHERE edge_type IN ('calls', 'references', 'renders') AND line BETWEEN filled.start_line AND filled.end_line
),
-- The functions and classes that a variable hands to a wrapper.
wrapped AS MATERIALIZED (
    FROM filling ANTI JOIN (SELECT repo, node_id AS target_id FROM frontend) USING (repo, target_id)
    WHERE edge_type = 'references'
),
wholes AS (SELECT repo, node_id AS source_id FROM entered UNION ALL SELECT repo, target_id FROM wrapped)
FROM filling
UNION ALL
SELECT repo, source_id, target_id, 'runs', confidence, path, line
FROM adjacency SEMI JOIN wholes USING (repo, source_id) WHERE edge_type = 'contains'
UNION ALL
-- A page names the component itself, though it shows the wrapper beside it.
SELECT repo, target_id, source_id, 'runs', confidence, path, line
FROM wrapped SEMI JOIN (
    SELECT repo, node_id AS target_id, path FROM nodes SEMI JOIN entered USING (repo, node_id)
    WHERE repo IN (SELECT repo FROM wrapped)
) USING (repo, target_id, path);
COMMENT ON MACRO TABLE framework_arcs IS 'Dependencies that no edge states: a component or route handler `runs` what it holds, and a frontend''s variable uses what fills it.';

CREATE OR REPLACE MACRO walk(seeds, along, against, at_first, max_depth, min_confidence) AS TABLE
WITH RECURSIVE starts AS MATERIALIZED (
    SELECT DISTINCT seed.repo::VARCHAR AS repo, seed.node_id::INTEGER AS node_id FROM (SELECT unnest(seeds) AS seed)
),
-- Read once: within a recursion, no filter is pushed into a scan.
arcs AS MATERIALIZED (
    FROM (
        SELECT repo AS source_repo, source_id, repo AS target_repo, target_id, edge_type, confidence, path, line
        FROM adjacency
        -- One step backwards needs only the rows of the seeds, and the table is sorted by target.
        WHERE max_depth > 1 OR len(along) > 0 OR target_id IN (SELECT node_id FROM starts)
        UNION ALL
        SELECT * EXCLUDE (repo) FROM crossings
        UNION ALL
        SELECT repo, source_id, repo, * EXCLUDE (repo, source_id) FROM framework_arcs()
        WHERE list_contains(against::VARCHAR[], 'runs')
    )
    -- A router names each page's component and is part of every page. The page on that line stands for it.
    ANTI JOIN (
        SELECT repo, path AS router, unnest(list(start_line)) AS declared, list(node_id) AS page_ids FROM nodes
        WHERE list_contains(against::VARCHAR[], 'runs') AND kind = 'page' GROUP BY repo, path HAVING count(*) > 1
    ) ON line = declared AND path = router AND source_repo = repo AND NOT list_contains(page_ids, source_id)
    -- Unlike `list_contains`, this is tried once for each entry of the column's dictionary.
    WHERE list_position(along || against || at_first, edge_type) > 0 AND confidence >= min_confidence
),
-- `opening` holds for as long as every step was one of `at_first`.
reached(repo, node_id, opening, depth, step) USING KEY (repo, node_id, opening) AS (
    SELECT repo, node_id, true, 0, NULL::STRUCT(
        doubt DOUBLE, via_repo VARCHAR, via_id INTEGER, edge_type VARCHAR, forwards BOOLEAN, path VARCHAR, line INTEGER
    )
    FROM starts
    UNION ALL
    SELECT far_repo, far_id, opens, min(depth) + 1, min({
        doubt: -confidence, via_repo: near_repo, via_id: near_id, edge_type: edge_type, forwards: forwards,
        path: path, line: line
    })
    FROM (
        -- A plain join would hash all the arcs; `IN` hashes the front.
        SELECT *, true, false FROM arcs
        WHERE len(along) > 0 AND source_id IN (SELECT node_id FROM reached WHERE depth < max_depth)
        UNION ALL
        SELECT target_repo, target_id, source_repo, source_id, edge_type, confidence, path, line, false,
               list_contains(at_first::VARCHAR[], edge_type)
        FROM arcs WHERE len(against) > 0 AND target_id IN (SELECT node_id FROM reached WHERE depth < max_depth)
    ) AS steps(near_repo, near_id, far_repo, far_id, edge_type, confidence, path, line, forwards, opens)
    JOIN reached AS front ON near_id = front.node_id AND near_repo = front.repo
    ANTI JOIN recurring.reached AS seen ON far_id = seen.node_id AND far_repo = seen.repo AND opens = seen.opening
    WHERE if(opens, front.opening, list_contains(if(forwards, along, against), edge_type))
    GROUP BY far_repo, far_id, opens
)
SELECT repo, node_id, depth, step.via_repo, step.via_id, step.edge_type, step.forwards, -step.doubt AS confidence,
       step.path || ':' || step.line AS site
FROM (
    SELECT repo, node_id, min(depth) AS depth, arg_min(step, 2 * depth + opening::INTEGER) AS step
    FROM reached GROUP BY repo, node_id, depth = 0
);
COMMENT ON MACRO TABLE walk IS 'Breadth first from a list of {repo, node_id}: along some edge types, against others, and against `at_first` only in an unbroken run from a seed. Each seed comes at depth 0, and each node that a step leads to comes once, with its surest last step.';

CREATE OR REPLACE MACRO with_names(walked) AS TABLE
WITH placed AS MATERIALIZED (
    SELECT steps.*, symbol, kind, path, start_line AS line, is_test
    FROM (FROM nodes WHERE node_id IN (SELECT node_id FROM query_table(walked)))
    JOIN query_table(walked) AS steps USING (repo, node_id)
)
SELECT depth, repo, symbol, kind, path, line, edge_type, via, confidence, site, is_test, node_id
FROM placed
LEFT JOIN (SELECT DISTINCT repo AS via_repo, node_id AS via_id, symbol AS via FROM placed) USING (via_repo, via_id)
ORDER BY depth, is_test, repo, node_id;
COMMENT ON MACRO TABLE with_names IS 'The rows of a `walk`, given as the name of a table or CTE, with each node''s symbol and place.';

CREATE OR REPLACE MACRO call_walk(seeds, outwards, max_depth, min_confidence) AS TABLE
WITH walked AS (
    FROM walk(
        seeds, if(outwards, ['calls'], []), if(outwards, [], ['calls']), []::VARCHAR[], max_depth, min_confidence
    )
)
FROM with_names('walked') WHERE depth > 0;
COMMENT ON MACRO TABLE call_walk IS 'What a list of {repo, node_id} calls if `outwards`, or else what calls it.';

CREATE OR REPLACE MACRO symbols_named(wanted) AS TABLE
WITH found AS (
    -- Each test of the text alone is decided before the scan, which spares it the columns that cannot match.
    SELECT repo, node_id, symbol, kind, path, start_line AS line,
           CASE WHEN kind = 'external' THEN 5
                WHEN kind = 'file' AND symbol = wanted THEN 1
                WHEN kind = 'file' AND NOT contains(wanted, '.') THEN 4
                WHEN qualified_name = wanted AND name <> wanted THEN 1
                WHEN contains(wanted, '::') AND ends_with(path || '::' || symbol, '/' || wanted) THEN 4
                WHEN is_test THEN 3 ELSE 2 END AS fit
    FROM nodes
    WHERE node_id IS NOT NULL AND (
        name = wanted OR symbol = wanted OR qualified_name = wanted
        OR contains(wanted, '.') AND (
            ends_with(qualified_name, '.' || wanted)
            OR starts_with(symbol, wanted || '(') OR starts_with(symbol, wanted || '[')
        )
        OR contains(wanted, '::') AND ends_with('/' || repo || '/' || path || '::' || symbol, '/' || wanted)
        OR contains(wanted, '/') AND kind = 'file' AND (wanted = repo || '/' || path OR ends_with(path, '/' || wanted))
        OR length(wanted) = 64 AND node_hash = wanted
    )
)
SELECT * EXCLUDE (fit) FROM found QUALIFY fit = min(fit) OVER ();
COMMENT ON MACRO TABLE symbols_named IS 'The nodes that a name, symbol, qualified name, `path::symbol` or hash means.';

CREATE OR REPLACE MACRO seeds_named(wanted) AS
(SELECT list({repo: repo, node_id: node_id}) FROM symbols_named(wanted));
COMMENT ON MACRO seeds_named IS 'The nodes that a name means, as the list that `walk` starts from.';

CREATE OR REPLACE MACRO callees(wanted, max_depth := 1, min_confidence := 0) AS TABLE
FROM call_walk(seeds_named(wanted), true, max_depth, min_confidence);
COMMENT ON MACRO TABLE callees IS 'What the nodes of a name call, each at its least depth, with the site of the call.';

CREATE OR REPLACE MACRO callers(wanted, max_depth := 1, min_confidence := 0) AS TABLE
FROM call_walk(seeds_named(wanted), false, max_depth, min_confidence);
COMMENT ON MACRO TABLE callers IS 'What calls the nodes of a name, each at its least depth, with the site of the call.';

CREATE OR REPLACE MACRO query_words(text) AS TABLE
WITH identifiers AS (
    SELECT regexp_extract_all(
        lower(regexp_replace(
            regexp_replace(token, '(\p{Ll}|\p{N})(\p{Lu})', '\1 \2', 'g'), '(\p{Lu})(\p{Lu}\p{Ll})', '\1 \2', 'g'
        )),
        '[\p{L}\p{N}]+'
    ) AS parts
    FROM (SELECT unnest(regexp_extract_all(text::VARCHAR, '[\p{L}\p{N}_]+')) AS token)
)
SELECT DISTINCT unnest(list_append(parts, array_to_string(parts, ''))) AS word FROM identifiers;
COMMENT ON MACRO TABLE query_words IS 'The words of a query, split as the index splits identifiers.';

CREATE OR REPLACE MACRO query_forms(text) AS TABLE
WITH asked AS (
    SELECT word, 1.0 AS weight FROM query_words(text)
    UNION ALL
    -- Two neighbouring words may be one in the code, as in `fileserver`.
    SELECT unnest(list_transform(words[2:], lambda next, place: words[place] || next)), 0.5
    FROM (SELECT regexp_extract_all(lower(text::VARCHAR), '[\p{L}\p{N}]+') AS words)
)
-- A word that an index lacks may be an inflection of one that it has.
SELECT word AS asked, weight, unnest(tried) AS word, generate_subscripts(tried, 1) AS distance
FROM (
    SELECT word, weight, [
        word, regexp_replace(word, '(...)ie[sd]$', '\1y'), regexp_replace(word, '(...)s$', '\1'),
        regexp_replace(word, '(...)(ing|ed|es|ion)$', '\1e'), regexp_replace(word, '(...)(ing|ed|es|ly)$', '\1'),
        word || 's'
    ] AS tried
    FROM asked
);
COMMENT ON MACRO TABLE query_forms IS 'The words of a query, each with the other forms to try, nearest first.';

CREATE OR REPLACE MACRO search_matches(text) AS TABLE
WITH stems AS (
    SELECT repo, term, max(weight) AS weight
    FROM (
        SELECT repo, arg_min(term, distance) AS term, weight
        FROM query_forms(text) JOIN terms USING (word)
        GROUP BY repo, asked, weight
    )
    GROUP BY ALL
)
SELECT repo, term, node_id, (score * weight)::DECIMAL(12, 5) AS score, name_share::DECIMAL(6, 5) AS name_share
FROM postings JOIN stems USING (repo, term);
COMMENT ON MACRO TABLE search_matches IS 'The postings of a query''s stems, as decimals, whose sums depend on no order.';

CREATE OR REPLACE MACRO context(task, max_rows := 20) AS TABLE
WITH RECURSIVE usable AS MATERIALIZED (
    SELECT repo, node_id, path, kind, visibility, end_line - start_line + 1 AS lines,
           kind IN ('class', 'struct', 'enum', 'record', 'interface', 'trait', 'mixin', 'named_type') AS is_type
    FROM nodes WHERE NOT is_test AND path IS NOT NULL AND node_id IS NOT NULL
),
-- A task names its repository without meaning a definition of that name, and seldom means an example.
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
-- Six steps of a walk that restarts with chance 0.2. Mass is whole, so that no order of addition changes it.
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

CREATE OR REPLACE MACRO context_graph(task, max_rows := 20) AS TABLE
WITH anchors AS MATERIALIZED (SELECT *, row_number() OVER () AS place FROM context(task, max_rows := max_rows)),
among AS (
    SELECT source_hash AS node_hash,
           list({'edge_type': edge_type, 'target': t.symbol, 'path': t.path} ORDER BY t.place, edge_type) AS related
    FROM edges SEMI JOIN anchors s ON s.node_hash = source_hash JOIN anchors t ON t.node_hash = target_hash
    WHERE edge_type NOT IN ('member_of', 'co_tested_with') GROUP BY source_hash
)
SELECT repo, symbol, kind, path, line, score, coalesce(related, []) AS edges
FROM anchors LEFT JOIN among USING (node_hash) ORDER BY place;
COMMENT ON MACRO TABLE context_graph IS 'The rows of `context`, each with its edges to the others.';

CREATE OR REPLACE MACRO dependents(seeds, max_depth, min_confidence, at_first := ['overrides']) AS TABLE
FROM walk(
    seeds,
    -- These lead from a piece of code to what stands for it or runs through it.
    ['overrides', 'handles_route', 'implements_rpc', 'decorates', 'publishes'],
    ['calls', 'extends', 'implements', 'imports', 'references', 'accesses_field', 'type_hint_of', 'throws', 'renders',
     'consumes_endpoint', 'consumes_rpc', 'subscribes', 'depends_on', 'reads_env', 'gated_by_flag', 'executes_process',
     'runs'],
    at_first, max_depth, min_confidence
)
QUALIFY depth = min(depth) OVER (PARTITION BY repo, node_id);
COMMENT ON MACRO TABLE dependents IS 'The `walk` from a list of {repo, node_id} to all that depends on them.';

CREATE OR REPLACE MACRO document_scores(query) AS TABLE
WITH spellings AS (SELECT word, term, 0 AS detour FROM document_terms UNION SELECT term, term, 1 FROM document_terms),
stems AS (
    -- The words that make a question are rare in documents, and so would weigh much. These are their stems.
    SELECT term, max(weight) * if(term IN (
        'what', 'which', 'who', 'when', 'where', 'whi', 'how', 'do', 'doe', 'did', 'can', 'could', 'should', 'would',
        'must', 'has', 'have', 'had', 'been', 'there', 'ani', 'anyon', 'i', 'we', 'you', 'my', 'our', 'about', 'for', 'from'
    ), 0.1, 1) AS weight
    FROM (
        SELECT arg_min(term, (distance, detour)) AS term, weight
        FROM query_forms(query) JOIN spellings USING (word)
        GROUP BY asked, weight
    )
    GROUP BY term
)
SELECT chunk_id, sum((score * weight)::DECIMAL(12, 5))::DOUBLE AS score
FROM document_postings JOIN stems USING (term)
GROUP BY chunk_id;
COMMENT ON MACRO TABLE document_scores IS 'The BM25 score of each chunk that matches a query, by chunk_id.';

CREATE OR REPLACE MACRO edges_at(as_of) AS TABLE
SELECT repo, stored.* EXCLUDE (repo, build)
FROM (SELECT repo, build, "edge_hash", "source_hash", "target_hash", "edge_type", "provenance", "confidence", "path", "line" FROM (FROM read_parquet('tables/edges/repo=' || coalesce(getvariable('history_repo'), '*') || '/build=*/data.parquet', hive_partitioning = true, hive_types_autocast = false, allow_empty = true) UNION ALL BY NAME SELECT NULL::VARCHAR AS repo, NULL::VARCHAR AS build, NULL::VARCHAR AS "edge_hash", NULL::VARCHAR AS "source_hash", NULL::VARCHAR AS "target_hash", NULL::VARCHAR AS "edge_type", NULL::VARCHAR AS "provenance", NULL::DOUBLE AS "confidence", NULL::VARCHAR AS "path", NULL::INTEGER AS "line" WHERE false)) AS stored SEMI JOIN builds_at(as_of) USING (repo, build);
COMMENT ON MACRO TABLE edges_at IS 'The edges of each repository''s own build as of a day.';

CREATE OR REPLACE MACRO flow(project_name, view_name, max_depth := NULL) AS TABLE
SELECT * EXCLUDE (project, view) FROM flows
WHERE project = project_name AND view = view_name AND depth <= coalesce(max_depth, depth)
ORDER BY position;
COMMENT ON MACRO TABLE flow IS 'The `backend`, `frontend` or `full` flow of a project, in the order of its tree.';

CREATE OR REPLACE MACRO impact(wanted, max_depth := 3, min_confidence := 0) AS TABLE
WITH walked AS (FROM dependents(seeds_named(wanted), max_depth, min_confidence))
FROM with_names('walked') WHERE depth > 0;
COMMENT ON MACRO TABLE impact IS 'What a change to the nodes of a name may reach, through overrides and across repositories.';

CREATE OR REPLACE MACRO nodes_at(as_of) AS TABLE
SELECT repo, stored.* EXCLUDE (repo, build)
FROM (SELECT repo, build, "node_hash", "node_id", "name", "symbol", "qualified_name", "kind", "package", "language", "path", "start_line", "end_line", "is_test", "signature", "doc", "visibility", "body_hash" FROM (FROM read_parquet('tables/nodes/repo=' || coalesce(getvariable('history_repo'), '*') || '/build=*/data.parquet', hive_partitioning = true, hive_types_autocast = false, allow_empty = true) UNION ALL BY NAME SELECT NULL::VARCHAR AS repo, NULL::VARCHAR AS build, NULL::VARCHAR AS "node_hash", NULL::INTEGER AS "node_id", NULL::VARCHAR AS "name", NULL::VARCHAR AS "symbol", NULL::VARCHAR AS "qualified_name", NULL::VARCHAR AS "kind", NULL::VARCHAR AS "package", NULL::VARCHAR AS "language", NULL::VARCHAR AS "path", NULL::INTEGER AS "start_line", NULL::INTEGER AS "end_line", NULL::BOOLEAN AS "is_test", NULL::VARCHAR AS "signature", NULL::VARCHAR AS "doc", NULL::VARCHAR AS "visibility", NULL::VARCHAR AS "body_hash" WHERE false)) AS stored SEMI JOIN builds_at(as_of) USING (repo, build);
COMMENT ON MACRO TABLE nodes_at IS 'The nodes of each repository''s own build as of a day.';

CREATE OR REPLACE MACRO path_between(origins, goals, max_depth, min_confidence) AS TABLE
WITH RECURSIVE towards AS MATERIALIZED (FROM dependents(goals, max_depth, min_confidence, at_first := []::VARCHAR[])),
trail AS (
    (
        FROM towards SEMI JOIN (SELECT unnest(origins, recursive := true)) USING (repo, node_id)
        ORDER BY depth, repo, node_id LIMIT 1
    )
    UNION ALL
    SELECT towards.* FROM trail JOIN towards ON towards.repo = trail.via_repo AND towards.node_id = trail.via_id
)
SELECT max(depth) OVER () - depth AS step, * EXCLUDE (depth, via) FROM with_names('trail') ORDER BY step;
COMMENT ON MACRO TABLE path_between IS 'The `path` from one list of {repo, node_id} to another.';

CREATE OR REPLACE MACRO path(origin, goal, max_depth := 32, min_confidence := 0) AS TABLE
FROM path_between(seeds_named(origin), seeds_named(goal), max_depth, min_confidence);
COMMENT ON MACRO TABLE path IS 'A shortest chain by which one name depends on another: a row for each node, with its edge to the next.';

CREATE OR REPLACE MACRO search_scores(text) AS TABLE
SELECT repo, node_id, sum(score)::DOUBLE AS score FROM search_matches(text) GROUP BY repo, node_id;
COMMENT ON MACRO TABLE search_scores IS 'The BM25 score of each node that matches a query, by repo and node_id.';

CREATE OR REPLACE MACRO search(text, max_rows := 20) AS TABLE
SELECT repo, symbol, kind, path, start_line AS line,
       round(score * if(is_test, 0.3, 1) * if(kind = 'file', 0.4, 1)
             * (least(coalesce(end_line - start_line + 1, 1), 50) / 50) ** 0.2, 3) AS score
FROM search_scores(text) JOIN nodes USING (repo, node_id)
ORDER BY 6 DESC, repo, node_id
LIMIT max_rows;
COMMENT ON MACRO TABLE search IS 'The definitions that best match some words, by BM25. Tests, files and one-liners rank lower.';

CREATE OR REPLACE MACRO search_documents(query, max_rows := 10) AS TABLE
SELECT path, unit || ' ' || numbers[1] AS place, round(score, 5) AS score, text, chunk_id
FROM document_scores(query) JOIN document_chunks USING (chunk_id)
ORDER BY 3 DESC, path, start
LIMIT max_rows;
COMMENT ON MACRO TABLE search_documents IS 'The chunks of the documents that best match some words, by BM25.';

CREATE OR REPLACE MACRO snapshot_log() AS TABLE
WITH changes AS (
    SELECT repo, day, count(*) FILTER (event = 'added') AS added, count(*) FILTER (event = 'removed') AS removed
    FROM edge_events GROUP BY ALL
)
SELECT repo, day, commit, is_current, node_count, edge_count,
       if(day IS NULL, NULL, coalesce(added, 0)) AS added, if(day IS NULL, NULL, coalesce(removed, 0)) AS removed,
       snapshot_hash, build
FROM snapshots LEFT JOIN changes USING (repo, day)
ORDER BY coalesce(day, published_at::DATE) DESC, day IS NULL, repo, published_at DESC, commit;
COMMENT ON MACRO TABLE snapshot_log IS 'The snapshots from the latest, with the edges that each day added and removed.';

RESET VARIABLE history_repo;
