-- codelake format 2. In this folder, run: duckdb -init catalog.sql
-- SHA-256 of the lines below: 6f5fdaf810912f2b7b4718c8821e3898859f036a0eca729d6c398c714457285c

CREATE OR REPLACE VIEW communities AS
SELECT repo, "community", "name", "home", "size", "file_count", "cohesion" FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'tables/communities/repo=api/build=3d77c7edfdc7086959ac/data.parquet',
    'tables/communities/repo=web/build=9c88892e4f78840b9db9/data.parquet'
], schema = MAP {'community': {name: 'community', type: 'INTEGER', default_value: NULL}, 'name': {name: 'name', type: 'VARCHAR', default_value: NULL}, 'home': {name: 'home', type: 'VARCHAR', default_value: NULL}, 'size': {name: 'size', type: 'INTEGER', default_value: NULL}, 'file_count': {name: 'file_count', type: 'INTEGER', default_value: NULL}, 'cohesion': {name: 'cohesion', type: 'DOUBLE', default_value: NULL}}, hive_partitioning = false, filename = true));
COMMENT ON VIEW communities IS 'Groups of files and definitions that use each other more than the rest. Empty until the build is analysed.';
COMMENT ON COLUMN communities."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN communities."community" IS 'The community''s number in its repository, from 1 for the largest.';
COMMENT ON COLUMN communities."name" IS 'The end of `home`, and the two definitions best connected inside it.';
COMMENT ON COLUMN communities."home" IS 'The deepest folder or file that holds over a third of it.';
COMMENT ON COLUMN communities."size" IS 'Its nodes.';
COMMENT ON COLUMN communities."file_count" IS 'The files that they are in.';
COMMENT ON COLUMN communities."cohesion" IS 'The share of its uses'' weight that stays inside it.';

CREATE OR REPLACE VIEW community_members AS
SELECT repo, "node_hash", "community" FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'tables/community_members/repo=api/build=3d77c7edfdc7086959ac/data.parquet',
    'tables/community_members/repo=web/build=9c88892e4f78840b9db9/data.parquet'
], schema = MAP {'node_hash': {name: 'node_hash', type: 'VARCHAR', default_value: NULL}, 'community': {name: 'community', type: 'INTEGER', default_value: NULL}}, hive_partitioning = false, filename = true));
COMMENT ON VIEW community_members IS 'The community of each file and definition that is in one.';
COMMENT ON COLUMN community_members."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN community_members."node_hash" IS 'SHA-256 of `node`, repository URL, package, symbol and kind.';
COMMENT ON COLUMN community_members."community" IS 'The community''s number in its repository, from 1 for the largest.';

CREATE OR REPLACE VIEW community_links AS
SELECT repo, "source_community", "target_community", "edge_count", "source", "edge_type", "target", "path", "line" FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'tables/community_links/repo=api/build=3d77c7edfdc7086959ac/data.parquet',
    'tables/community_links/repo=web/build=9c88892e4f78840b9db9/data.parquet'
], schema = MAP {'source_community': {name: 'source_community', type: 'INTEGER', default_value: NULL}, 'target_community': {name: 'target_community', type: 'INTEGER', default_value: NULL}, 'edge_count': {name: 'edge_count', type: 'INTEGER', default_value: NULL}, 'source': {name: 'source', type: 'VARCHAR', default_value: NULL}, 'edge_type': {name: 'edge_type', type: 'VARCHAR', default_value: NULL}, 'target': {name: 'target', type: 'VARCHAR', default_value: NULL}, 'path': {name: 'path', type: 'VARCHAR', default_value: NULL}, 'line': {name: 'line', type: 'INTEGER', default_value: NULL}}, hive_partitioning = false, filename = true));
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
SELECT repo, "rank", "symbol", "kind", "path", "line", "dependents", "dependencies", "community", "node_hash" FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'tables/god_nodes/repo=api/build=3d77c7edfdc7086959ac/data.parquet',
    'tables/god_nodes/repo=web/build=9c88892e4f78840b9db9/data.parquet'
], schema = MAP {'rank': {name: 'rank', type: 'INTEGER', default_value: NULL}, 'symbol': {name: 'symbol', type: 'VARCHAR', default_value: NULL}, 'kind': {name: 'kind', type: 'VARCHAR', default_value: NULL}, 'path': {name: 'path', type: 'VARCHAR', default_value: NULL}, 'line': {name: 'line', type: 'INTEGER', default_value: NULL}, 'dependents': {name: 'dependents', type: 'INTEGER', default_value: NULL}, 'dependencies': {name: 'dependencies', type: 'INTEGER', default_value: NULL}, 'community': {name: 'community', type: 'INTEGER', default_value: NULL}, 'node_hash': {name: 'node_hash', type: 'VARCHAR', default_value: NULL}}, hive_partitioning = false, filename = true));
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
SELECT repo, "cycle", "size", "paths", "example" FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'tables/import_cycles/repo=api/build=3d77c7edfdc7086959ac/data.parquet',
    'tables/import_cycles/repo=web/build=9c88892e4f78840b9db9/data.parquet'
], schema = MAP {'cycle': {name: 'cycle', type: 'INTEGER', default_value: NULL}, 'size': {name: 'size', type: 'INTEGER', default_value: NULL}, 'paths': {name: 'paths', type: 'VARCHAR[]', default_value: NULL}, 'example': {name: 'example', type: 'VARCHAR[]', default_value: NULL}}, hive_partitioning = false, filename = true));
COMMENT ON VIEW import_cycles IS 'Each largest set of files, outside tests, that all import each other, directly or not, at their top level.';
COMMENT ON COLUMN import_cycles."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN import_cycles."cycle" IS 'Its number in its repository, from 1 for the largest.';
COMMENT ON COLUMN import_cycles."size" IS 'Its files.';
COMMENT ON COLUMN import_cycles."paths" IS 'Those files, sorted.';
COMMENT ON COLUMN import_cycles."example" IS 'The imports of a shortest cycle through one file, as `path:line`.';

CREATE OR REPLACE VIEW nodes AS
SELECT repo, "node_hash", "node_id", "name", "symbol", "qualified_name", "kind", "package", "language", "path", "start_line", "end_line", "is_test", "signature", "doc", "visibility", "body_hash" FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'tables/author_nodes/repo=api/build=57c6662e96c069e2bc45/data.parquet',
    'tables/author_nodes/repo=web/build=4f28163632ade862f3b0/data.parquet',
    'tables/document_nodes/repo=api/build=4798ecf3779bfc062b74/data.parquet',
    'tables/nodes/repo=api/build=ef9ec54f87bc4189a84e/data.parquet',
    'tables/nodes/repo=web/build=afd2be422f865ca78805/data.parquet'
], schema = MAP {'node_hash': {name: 'node_hash', type: 'VARCHAR', default_value: NULL}, 'node_id': {name: 'node_id', type: 'INTEGER', default_value: NULL}, 'name': {name: 'name', type: 'VARCHAR', default_value: NULL}, 'symbol': {name: 'symbol', type: 'VARCHAR', default_value: NULL}, 'qualified_name': {name: 'qualified_name', type: 'VARCHAR', default_value: NULL}, 'kind': {name: 'kind', type: 'VARCHAR', default_value: NULL}, 'package': {name: 'package', type: 'VARCHAR', default_value: NULL}, 'language': {name: 'language', type: 'VARCHAR', default_value: NULL}, 'path': {name: 'path', type: 'VARCHAR', default_value: NULL}, 'start_line': {name: 'start_line', type: 'INTEGER', default_value: NULL}, 'end_line': {name: 'end_line', type: 'INTEGER', default_value: NULL}, 'is_test': {name: 'is_test', type: 'BOOLEAN', default_value: NULL}, 'signature': {name: 'signature', type: 'VARCHAR', default_value: NULL}, 'doc': {name: 'doc', type: 'VARCHAR', default_value: NULL}, 'visibility': {name: 'visibility', type: 'VARCHAR', default_value: NULL}, 'body_hash': {name: 'body_hash', type: 'VARCHAR', default_value: NULL}}, hive_partitioning = false, filename = true));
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
COMMENT ON COLUMN nodes."signature" IS 'The head of its declaration, with `"..."` for each string value.';
COMMENT ON COLUMN nodes."doc" IS 'Its docstring or doc comment, up to 2,000 characters.';
COMMENT ON COLUMN nodes."visibility" IS '`public`, `protected`, `internal`, `package` or `private`.';
COMMENT ON COLUMN nodes."body_hash" IS 'SHA-256 of its source text.';

CREATE OR REPLACE VIEW edges AS
SELECT repo, "edge_hash", "source_hash", "target_hash", "edge_type", "provenance", "confidence", "path", "line" FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'tables/author_edges/repo=api/build=57c6662e96c069e2bc45/data.parquet',
    'tables/author_edges/repo=web/build=4f28163632ade862f3b0/data.parquet',
    'tables/cross_repo_edges/repo=web/build=5fc15c94dfc0a7c95965/data.parquet',
    'tables/document_edges/repo=api/build=4798ecf3779bfc062b74/data.parquet',
    'tables/edges/repo=api/build=ef9ec54f87bc4189a84e/data.parquet',
    'tables/edges/repo=web/build=afd2be422f865ca78805/data.parquet',
    'tables/project_edges/repo=api/build=c3e3b3b2a3e733d7ffbe/data.parquet',
    'tables/project_edges/repo=web/build=8208fb3dbf7bdc8d85cd/data.parquet'
], schema = MAP {'edge_hash': {name: 'edge_hash', type: 'VARCHAR', default_value: NULL}, 'source_hash': {name: 'source_hash', type: 'VARCHAR', default_value: NULL}, 'target_hash': {name: 'target_hash', type: 'VARCHAR', default_value: NULL}, 'edge_type': {name: 'edge_type', type: 'VARCHAR', default_value: NULL}, 'provenance': {name: 'provenance', type: 'VARCHAR', default_value: NULL}, 'confidence': {name: 'confidence', type: 'DOUBLE', default_value: NULL}, 'path': {name: 'path', type: 'VARCHAR', default_value: NULL}, 'line': {name: 'line', type: 'INTEGER', default_value: NULL}}, hive_partitioning = false, filename = true));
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
SELECT repo, "language", "module", "name", "node_hash", "opens" FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'tables/exports/repo=api/build=ef9ec54f87bc4189a84e/data.parquet',
    'tables/exports/repo=web/build=afd2be422f865ca78805/data.parquet'
], schema = MAP {'language': {name: 'language', type: 'VARCHAR', default_value: NULL}, 'module': {name: 'module', type: 'VARCHAR', default_value: NULL}, 'name': {name: 'name', type: 'VARCHAR', default_value: NULL}, 'node_hash': {name: 'node_hash', type: 'VARCHAR', default_value: NULL}, 'opens': {name: 'opens', type: 'VARCHAR', default_value: NULL}}, hive_partitioning = false, filename = true));
COMMENT ON VIEW exports IS 'The names under which other repositories can import this one''s modules and definitions.';
COMMENT ON COLUMN exports."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN exports."language" IS 'The language that imports it.';
COMMENT ON COLUMN exports."module" IS 'The module that has the name; null for a name that stands alone.';
COMMENT ON COLUMN exports."name" IS 'The name. `name()` stands for a function''s declared result, `*` for all names of `opens`, and `name?` for a name without a node of its own. `.` says that the module has no names but those listed.';
COMMENT ON COLUMN exports."node_hash" IS 'The node that the name leads to.';
COMMENT ON COLUMN exports."opens" IS 'If it names a module: the `module` of that module''s names.';

CREATE OR REPLACE VIEW sites AS
SELECT repo, "edge_hash", "path", "line", "col" FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'tables/cross_repo_sites/repo=web/build=5fc15c94dfc0a7c95965/data.parquet',
    'tables/sites/repo=api/build=ef9ec54f87bc4189a84e/data.parquet',
    'tables/sites/repo=web/build=afd2be422f865ca78805/data.parquet'
], schema = MAP {'edge_hash': {name: 'edge_hash', type: 'VARCHAR', default_value: NULL}, 'path': {name: 'path', type: 'VARCHAR', default_value: NULL}, 'line': {name: 'line', type: 'INTEGER', default_value: NULL}, 'col': {name: 'col', type: 'INTEGER', default_value: NULL}}, hive_partitioning = false, filename = true));
COMMENT ON VIEW sites IS 'Each place where a reference is written; derived edges have none.';
COMMENT ON COLUMN sites."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN sites."edge_hash" IS 'SHA-256 of `edge`, source hash, target hash, edge type and provenance.';
COMMENT ON COLUMN sites."path" IS 'The file, relative to the repository''s root.';
COMMENT ON COLUMN sites."line" IS 'The line, from 1.';
COMMENT ON COLUMN sites."col" IS 'The column of the name, from 1, in bytes of UTF-8.';

CREATE OR REPLACE VIEW unresolved AS
SELECT repo, "path", "line", "col", "name", "edge_type", "reason", "candidates", "source_hash" FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'tables/cross_repo_unresolved/repo=web/build=5fc15c94dfc0a7c95965/data.parquet',
    'tables/unresolved/repo=api/build=ef9ec54f87bc4189a84e/data.parquet',
    'tables/unresolved/repo=web/build=afd2be422f865ca78805/data.parquet',
    'tables/project_unresolved/repo=api/build=c3e3b3b2a3e733d7ffbe/data.parquet',
    'tables/project_unresolved/repo=web/build=8208fb3dbf7bdc8d85cd/data.parquet'
], schema = MAP {'path': {name: 'path', type: 'VARCHAR', default_value: NULL}, 'line': {name: 'line', type: 'INTEGER', default_value: NULL}, 'col': {name: 'col', type: 'INTEGER', default_value: NULL}, 'name': {name: 'name', type: 'VARCHAR', default_value: NULL}, 'edge_type': {name: 'edge_type', type: 'VARCHAR', default_value: NULL}, 'reason': {name: 'reason', type: 'VARCHAR', default_value: NULL}, 'candidates': {name: 'candidates', type: 'VARCHAR[]', default_value: NULL}, 'source_hash': {name: 'source_hash', type: 'VARCHAR', default_value: NULL}}, hive_partitioning = false, filename = true));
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

CREATE OR REPLACE VIEW linked_edges AS
SELECT repo, "edge_hash", "edge_type", "external_hash", "external_id", "link_hash" FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'tables/linked_edges/repo=web/build=5fc15c94dfc0a7c95965/data.parquet'
], schema = MAP {'edge_hash': {name: 'edge_hash', type: 'VARCHAR', default_value: NULL}, 'edge_type': {name: 'edge_type', type: 'VARCHAR', default_value: NULL}, 'external_hash': {name: 'external_hash', type: 'VARCHAR', default_value: NULL}, 'external_id': {name: 'external_id', type: 'INTEGER', default_value: NULL}, 'link_hash': {name: 'link_hash', type: 'VARCHAR', default_value: NULL}}, hive_partitioning = false, filename = true));
COMMENT ON VIEW linked_edges IS 'The edges to external names that a link into another repository repeats. Leave them out to count a use once.';
COMMENT ON COLUMN linked_edges."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN linked_edges."edge_hash" IS 'The edge to the external node.';
COMMENT ON COLUMN linked_edges."edge_type" IS 'The relation, read from source to target, such as `calls`.';
COMMENT ON COLUMN linked_edges."external_hash" IS 'The external node.';
COMMENT ON COLUMN linked_edges."external_id" IS 'Its `node_id`.';
COMMENT ON COLUMN linked_edges."link_hash" IS 'The edge to the provider''s node.';

CREATE OR REPLACE VIEW table_access AS
SELECT repo, "path", "line", "symbol", "table_name", "access", "framework", "node_hash", "target_hash" FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'tables/table_access/repo=api/build=ef9ec54f87bc4189a84e/data.parquet',
    'tables/table_access/repo=web/build=afd2be422f865ca78805/data.parquet'
], schema = MAP {'path': {name: 'path', type: 'VARCHAR', default_value: NULL}, 'line': {name: 'line', type: 'INTEGER', default_value: NULL}, 'symbol': {name: 'symbol', type: 'VARCHAR', default_value: NULL}, 'table_name': {name: 'table_name', type: 'VARCHAR', default_value: NULL}, 'access': {name: 'access', type: 'VARCHAR', default_value: NULL}, 'framework': {name: 'framework', type: 'VARCHAR', default_value: NULL}, 'node_hash': {name: 'node_hash', type: 'VARCHAR', default_value: NULL}, 'target_hash': {name: 'target_hash', type: 'VARCHAR', default_value: NULL}}, hive_partitioning = false, filename = true));
COMMENT ON VIEW table_access IS 'One row for each place where code outside tests reads or writes a table of a database.';
COMMENT ON COLUMN table_access."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN table_access."path" IS 'The file, relative to the repository''s root.';
COMMENT ON COLUMN table_access."line" IS 'The line, from 1.';
COMMENT ON COLUMN table_access."symbol" IS 'The definition that holds the query, or the file''s path.';
COMMENT ON COLUMN table_access."table_name" IS 'The table''s name in the database.';
COMMENT ON COLUMN table_access."access" IS '`read` or `write`.';
COMMENT ON COLUMN table_access."framework" IS 'The library that makes the query, or `raw_sql`.';
COMMENT ON COLUMN table_access."node_hash" IS 'The node of `symbol`.';
COMMENT ON COLUMN table_access."target_hash" IS 'The table''s node, on which that node `depends_on`.';

CREATE OR REPLACE VIEW documents AS
SELECT repo, "path", "folder", "status", "reason", "size_bytes", "modified_at", "content_hash" FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'tables/documents/repo=_documents/build=b315448c982c3a1edc59/data.parquet'
], schema = MAP {'path': {name: 'path', type: 'VARCHAR', default_value: NULL}, 'folder': {name: 'folder', type: 'VARCHAR', default_value: NULL}, 'status': {name: 'status', type: 'VARCHAR', default_value: NULL}, 'reason': {name: 'reason', type: 'VARCHAR', default_value: NULL}, 'size_bytes': {name: 'size_bytes', type: 'BIGINT', default_value: NULL}, 'modified_at': {name: 'modified_at', type: 'TIMESTAMP', default_value: NULL}, 'content_hash': {name: 'content_hash', type: 'VARCHAR', default_value: NULL}}, hive_partitioning = false, filename = true));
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
SELECT repo, "path", "content_hash", "text", "unit", "starts", "numbers" FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'tables/document_texts/repo=_documents/build=b315448c982c3a1edc59/data.parquet'
], schema = MAP {'path': {name: 'path', type: 'VARCHAR', default_value: NULL}, 'content_hash': {name: 'content_hash', type: 'VARCHAR', default_value: NULL}, 'text': {name: 'text', type: 'VARCHAR', default_value: NULL}, 'unit': {name: 'unit', type: 'VARCHAR', default_value: NULL}, 'starts': {name: 'starts', type: 'INTEGER[]', default_value: NULL}, 'numbers': {name: 'numbers', type: 'INTEGER[]', default_value: NULL}}, hive_partitioning = false, filename = true));
COMMENT ON VIEW document_texts IS 'The whole text of each indexed document.';
COMMENT ON COLUMN document_texts."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN document_texts."path" IS 'The document''s absolute path.';
COMMENT ON COLUMN document_texts."content_hash" IS 'The SHA-256 of the file''s bytes.';
COMMENT ON COLUMN document_texts."text" IS 'The text, with `\n` for line ends.';
COMMENT ON COLUMN document_texts."unit" IS 'What places in the file are counted in: `line`, `page`, `slide` or `paragraph`.';
COMMENT ON COLUMN document_texts."starts" IS 'The offset in `text`, in characters from 0, at which each place starts.';
COMMENT ON COLUMN document_texts."numbers" IS 'The number of each of those places, from 1.';

CREATE OR REPLACE VIEW document_chunks AS
SELECT repo, "chunk_id", "path", "start", "text", "unit", "starts", "numbers" FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'tables/document_chunks/repo=_documents/build=b315448c982c3a1edc59/data.parquet'
], schema = MAP {'chunk_id': {name: 'chunk_id', type: 'VARCHAR', default_value: NULL}, 'path': {name: 'path', type: 'VARCHAR', default_value: NULL}, 'start': {name: 'start', type: 'INTEGER', default_value: NULL}, 'text': {name: 'text', type: 'VARCHAR', default_value: NULL}, 'unit': {name: 'unit', type: 'VARCHAR', default_value: NULL}, 'starts': {name: 'starts', type: 'INTEGER[]', default_value: NULL}, 'numbers': {name: 'numbers', type: 'INTEGER[]', default_value: NULL}}, hive_partitioning = false, filename = true));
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
SELECT repo, "chunk_id", "window_start", "window_end", "input_hash", "vector" FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'tables/document_vectors/repo=_documents/build=b315448c982c3a1edc59/data.parquet'
], schema = MAP {'chunk_id': {name: 'chunk_id', type: 'VARCHAR', default_value: NULL}, 'window_start': {name: 'window_start', type: 'INTEGER', default_value: NULL}, 'window_end': {name: 'window_end', type: 'INTEGER', default_value: NULL}, 'input_hash': {name: 'input_hash', type: 'VARCHAR', default_value: NULL}, 'vector': {name: 'vector', type: 'FLOAT[]', default_value: NULL}}, hive_partitioning = false, filename = true));
COMMENT ON VIEW document_vectors IS 'The embeddings of each chunk: one for each window that the model reads whole.';
COMMENT ON COLUMN document_vectors."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN document_vectors."chunk_id" IS 'Follows from the chunk''s path and text, so it outlives edits elsewhere.';
COMMENT ON COLUMN document_vectors."window_start" IS 'The window''s offset in the chunk''s text.';
COMMENT ON COLUMN document_vectors."window_end" IS 'The offset after its last character.';
COMMENT ON COLUMN document_vectors."input_hash" IS 'Follows from the model, the file''s name and the window''s text.';
COMMENT ON COLUMN document_vectors."vector" IS 'The embedding, of length 1.';

CREATE OR REPLACE VIEW document_postings AS
SELECT repo, "term", "chunk_id", "score" FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'tables/document_postings/repo=_documents/build=b315448c982c3a1edc59/data.parquet'
], schema = MAP {'term': {name: 'term', type: 'VARCHAR', default_value: NULL}, 'chunk_id': {name: 'chunk_id', type: 'VARCHAR', default_value: NULL}, 'score': {name: 'score', type: 'FLOAT', default_value: NULL}}, hive_partitioning = false, filename = true));
COMMENT ON VIEW document_postings IS 'What each stem adds to each chunk''s BM25 score, sorted by stem.';
COMMENT ON COLUMN document_postings."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN document_postings."term" IS 'A stem.';
COMMENT ON COLUMN document_postings."chunk_id" IS 'Follows from the chunk''s path and text, so it outlives edits elsewhere.';
COMMENT ON COLUMN document_postings."score" IS 'The BM25 weight of the stem in the file''s name and the chunk.';

CREATE OR REPLACE VIEW document_terms AS
SELECT repo, "word", "term" FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'tables/document_terms/repo=_documents/build=b315448c982c3a1edc59/data.parquet'
], schema = MAP {'word': {name: 'word', type: 'VARCHAR', default_value: NULL}, 'term': {name: 'term', type: 'VARCHAR', default_value: NULL}}, hive_partitioning = false, filename = true));
COMMENT ON VIEW document_terms IS 'The stem of each word in the documents, so that plain SQL can stem a query.';
COMMENT ON COLUMN document_terms."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN document_terms."word" IS 'A word or whole identifier, in lower case.';
COMMENT ON COLUMN document_terms."term" IS 'A stem.';

CREATE OR REPLACE VIEW document_settings AS
SELECT repo, "model", "model_hash", "chunk_size", "chunk_overlap", "version" FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'tables/document_settings/repo=_documents/build=b315448c982c3a1edc59/data.parquet'
], schema = MAP {'model': {name: 'model', type: 'VARCHAR', default_value: NULL}, 'model_hash': {name: 'model_hash', type: 'VARCHAR', default_value: NULL}, 'chunk_size': {name: 'chunk_size', type: 'INTEGER', default_value: NULL}, 'chunk_overlap': {name: 'chunk_overlap', type: 'INTEGER', default_value: NULL}, 'version': {name: 'version', type: 'VARCHAR', default_value: NULL}}, hive_partitioning = false, filename = true));
COMMENT ON VIEW document_settings IS 'One row: what the documents were indexed with.';
COMMENT ON COLUMN document_settings."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN document_settings."model" IS 'The embedding model''s name on the hub, or its folder.';
COMMENT ON COLUMN document_settings."model_hash" IS 'Follows from the model''s weights and tokenizer.';
COMMENT ON COLUMN document_settings."chunk_size" IS 'The most tokens in a chunk.';
COMMENT ON COLUMN document_settings."chunk_overlap" IS 'The most tokens that a chunk repeats from the one before.';
COMMENT ON COLUMN document_settings."version" IS 'Follows from the code that reads and splits documents.';

CREATE OR REPLACE VIEW entities AS
SELECT repo, "entity_id", "name", "kind", "aliases", "name_keys", "mention_count", "degree" FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'tables/entities/repo=_documents/build=719ccf79ce39c03f92a8/data.parquet'
], schema = MAP {'entity_id': {name: 'entity_id', type: 'VARCHAR', default_value: NULL}, 'name': {name: 'name', type: 'VARCHAR', default_value: NULL}, 'kind': {name: 'kind', type: 'VARCHAR', default_value: NULL}, 'aliases': {name: 'aliases', type: 'VARCHAR[]', default_value: NULL}, 'name_keys': {name: 'name_keys', type: 'VARCHAR[]', default_value: NULL}, 'mention_count': {name: 'mention_count', type: 'INTEGER', default_value: NULL}, 'degree': {name: 'degree', type: 'INTEGER', default_value: NULL}}, hive_partitioning = false, filename = true));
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
SELECT repo, "entity_id", "path", "place", "sentence" FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'tables/entity_mentions/repo=_documents/build=719ccf79ce39c03f92a8/data.parquet'
], schema = MAP {'entity_id': {name: 'entity_id', type: 'VARCHAR', default_value: NULL}, 'path': {name: 'path', type: 'VARCHAR', default_value: NULL}, 'place': {name: 'place', type: 'VARCHAR', default_value: NULL}, 'sentence': {name: 'sentence', type: 'VARCHAR', default_value: NULL}}, hive_partitioning = false, filename = true));
COMMENT ON VIEW entity_mentions IS 'Each sentence that names an entity.';
COMMENT ON COLUMN entity_mentions."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN entity_mentions."entity_id" IS 'The entity''s id, which follows from its name.';
COMMENT ON COLUMN entity_mentions."path" IS 'The document''s absolute path.';
COMMENT ON COLUMN entity_mentions."place" IS 'Where the sentence starts, such as `line 12` or `page 3`.';
COMMENT ON COLUMN entity_mentions."sentence" IS 'The sentence, without its markup.';

CREATE OR REPLACE VIEW entity_relations AS
SELECT repo, "source_id", "relation", "target_id", "path", "place", "sentence" FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'tables/entity_relations/repo=_documents/build=719ccf79ce39c03f92a8/data.parquet'
], schema = MAP {'source_id': {name: 'source_id', type: 'VARCHAR', default_value: NULL}, 'relation': {name: 'relation', type: 'VARCHAR', default_value: NULL}, 'target_id': {name: 'target_id', type: 'VARCHAR', default_value: NULL}, 'path': {name: 'path', type: 'VARCHAR', default_value: NULL}, 'place': {name: 'place', type: 'VARCHAR', default_value: NULL}, 'sentence': {name: 'sentence', type: 'VARCHAR', default_value: NULL}}, hive_partitioning = false, filename = true));
COMMENT ON VIEW entity_relations IS 'Each sentence that asserts a relation. The view `relations` has the names.';
COMMENT ON COLUMN entity_relations."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN entity_relations."source_id" IS 'The entity that the relation starts from.';
COMMENT ON COLUMN entity_relations."relation" IS '`owns`, `depends_on`, `uses`, `worked_on`, `caused` or `supersedes`.';
COMMENT ON COLUMN entity_relations."target_id" IS 'The entity that it leads to.';
COMMENT ON COLUMN entity_relations."path" IS 'The document''s absolute path.';
COMMENT ON COLUMN entity_relations."place" IS 'Where the sentence starts, such as `line 12` or `page 3`.';
COMMENT ON COLUMN entity_relations."sentence" IS 'The sentence, without its markup.';

CREATE OR REPLACE VIEW entity_neighbourhoods AS
SELECT repo, "entity_id", "depth", "source_id", "relation", "target_id" FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'tables/entity_neighbourhoods/repo=_documents/build=719ccf79ce39c03f92a8/data.parquet'
], schema = MAP {'entity_id': {name: 'entity_id', type: 'VARCHAR', default_value: NULL}, 'depth': {name: 'depth', type: 'INTEGER', default_value: NULL}, 'source_id': {name: 'source_id', type: 'VARCHAR', default_value: NULL}, 'relation': {name: 'relation', type: 'VARCHAR', default_value: NULL}, 'target_id': {name: 'target_id', type: 'VARCHAR', default_value: NULL}}, hive_partitioning = false, filename = true));
COMMENT ON VIEW entity_neighbourhoods IS 'The relations within three steps of each of the best connected entities.';
COMMENT ON COLUMN entity_neighbourhoods."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN entity_neighbourhoods."entity_id" IS 'The entity''s id, which follows from its name.';
COMMENT ON COLUMN entity_neighbourhoods."depth" IS 'The step that reaches the relation, from 1.';
COMMENT ON COLUMN entity_neighbourhoods."source_id" IS 'The entity that the relation starts from.';
COMMENT ON COLUMN entity_neighbourhoods."relation" IS '`owns`, `depends_on`, `uses`, `worked_on`, `caused` or `supersedes`.';
COMMENT ON COLUMN entity_neighbourhoods."target_id" IS 'The entity that it leads to.';

CREATE OR REPLACE VIEW entity_nodes AS
SELECT repo, "entity_id", "node_hash" FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'tables/entity_nodes/repo=_documents/build=719ccf79ce39c03f92a8/data.parquet'
], schema = MAP {'entity_id': {name: 'entity_id', type: 'VARCHAR', default_value: NULL}, 'node_hash': {name: 'node_hash', type: 'VARCHAR', default_value: NULL}}, hive_partitioning = false, filename = true));
COMMENT ON VIEW entity_nodes IS 'The nodes that an entity is: a person''s authors and owners, a file, a symbol, a service.';
COMMENT ON COLUMN entity_nodes."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN entity_nodes."entity_id" IS 'The entity''s id, which follows from its name.';
COMMENT ON COLUMN entity_nodes."node_hash" IS 'SHA-256 of `node`, repository URL, package, symbol and kind.';

CREATE OR REPLACE VIEW files AS
SELECT repo, "path", "language", "content_hash", "file_hash", "size", "status", "reason" FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'tables/files/repo=api/build=ef9ec54f87bc4189a84e/data.parquet',
    'tables/files/repo=web/build=afd2be422f865ca78805/data.parquet'
], schema = MAP {'path': {name: 'path', type: 'VARCHAR', default_value: NULL}, 'language': {name: 'language', type: 'VARCHAR', default_value: NULL}, 'content_hash': {name: 'content_hash', type: 'VARCHAR', default_value: NULL}, 'file_hash': {name: 'file_hash', type: 'VARCHAR', default_value: NULL}, 'size': {name: 'size', type: 'BIGINT', default_value: NULL}, 'status': {name: 'status', type: 'VARCHAR', default_value: NULL}, 'reason': {name: 'reason', type: 'VARCHAR', default_value: NULL}}, hive_partitioning = false, filename = true));
COMMENT ON VIEW files IS 'Every file and pruned folder of the repository, with what became of it.';
COMMENT ON COLUMN files."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN files."path" IS 'Relative to the repository''s root; a pruned folder ends in `/`.';
COMMENT ON COLUMN files."language" IS 'Its language or format, also for source code that is not read.';
COMMENT ON COLUMN files."content_hash" IS 'SHA-256 of its bytes, if they were read.';
COMMENT ON COLUMN files."file_hash" IS 'SHA-256 of the repository''s hash, path and content hash.';
COMMENT ON COLUMN files."size" IS 'Its size in bytes, if an extractor reads such files.';
COMMENT ON COLUMN files."status" IS '`indexed`, `partial` (syntax errors), `skipped` or `failed`.';
COMMENT ON COLUMN files."reason" IS 'Why it is not `indexed`.';

CREATE OR REPLACE VIEW definitions AS
SELECT repo, "node_hash", "path", "start_line", "end_line" FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'tables/definitions/repo=api/build=ef9ec54f87bc4189a84e/data.parquet',
    'tables/definitions/repo=web/build=afd2be422f865ca78805/data.parquet'
], schema = MAP {'node_hash': {name: 'node_hash', type: 'VARCHAR', default_value: NULL}, 'path': {name: 'path', type: 'VARCHAR', default_value: NULL}, 'start_line': {name: 'start_line', type: 'INTEGER', default_value: NULL}, 'end_line': {name: 'end_line', type: 'INTEGER', default_value: NULL}}, hive_partitioning = false, filename = true));
COMMENT ON VIEW definitions IS 'Each place that defines a node; a partial or reopened class has several.';
COMMENT ON COLUMN definitions."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN definitions."node_hash" IS 'SHA-256 of `node`, repository URL, package, symbol and kind.';
COMMENT ON COLUMN definitions."path" IS 'The file, relative to the repository''s root.';
COMMENT ON COLUMN definitions."start_line" IS 'The first line, from 1.';
COMMENT ON COLUMN definitions."end_line" IS 'The last line, inclusive.';

CREATE OR REPLACE VIEW entry_points AS
SELECT repo, "node_hash", "framework", "reason" FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'tables/entry_points/repo=api/build=ef9ec54f87bc4189a84e/data.parquet',
    'tables/entry_points/repo=web/build=afd2be422f865ca78805/data.parquet'
], schema = MAP {'node_hash': {name: 'node_hash', type: 'VARCHAR', default_value: NULL}, 'framework': {name: 'framework', type: 'VARCHAR', default_value: NULL}, 'reason': {name: 'reason', type: 'VARCHAR', default_value: NULL}}, hive_partitioning = false, filename = true));
COMMENT ON VIEW entry_points IS 'Definitions that a framework, library or tool runs although no code calls them.';
COMMENT ON COLUMN entry_points."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN entry_points."node_hash" IS 'The definition.';
COMMENT ON COLUMN entry_points."framework" IS 'What runs it.';
COMMENT ON COLUMN entry_points."reason" IS 'Why it runs, such as `route`, `hook`, `command`, `task` or `migration`.';

CREATE OR REPLACE VIEW adjacency AS
SELECT repo, "source_id", "target_id", "edge_type", "confidence", "path", "line", "mark" FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'tables/adjacency/repo=api/build=ef9ec54f87bc4189a84e/data.parquet',
    'tables/adjacency/repo=web/build=afd2be422f865ca78805/data.parquet'
], schema = MAP {'source_id': {name: 'source_id', type: 'INTEGER', default_value: NULL}, 'target_id': {name: 'target_id', type: 'INTEGER', default_value: NULL}, 'edge_type': {name: 'edge_type', type: 'VARCHAR', default_value: NULL}, 'confidence': {name: 'confidence', type: 'DOUBLE', default_value: NULL}, 'path': {name: 'path', type: 'VARCHAR', default_value: NULL}, 'line': {name: 'line', type: 'INTEGER', default_value: NULL}, 'mark': {name: 'mark', type: 'VARCHAR', default_value: NULL}}, hive_partitioning = false, filename = true));
COMMENT ON VIEW adjacency IS 'The build''s edges between `nodes.node_id`, sorted by target, for traversals.';
COMMENT ON COLUMN adjacency."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN adjacency."source_id" IS 'The `node_id` that the edge starts from.';
COMMENT ON COLUMN adjacency."target_id" IS 'The `node_id` that the edge leads to.';
COMMENT ON COLUMN adjacency."edge_type" IS 'The relation, read from source to target, such as `calls`.';
COMMENT ON COLUMN adjacency."confidence" IS 'How sure the evidence is, from 0 to 1.';
COMMENT ON COLUMN adjacency."path" IS 'The file, relative to the repository''s root.';
COMMENT ON COLUMN adjacency."line" IS 'The line, from 1.';
COMMENT ON COLUMN adjacency."mark" IS '`direct` for a call that no override can answer, as through `super`. `delegated` for an edge of code that only fills a variable or declares a route, which has an edge of its own.';

CREATE OR REPLACE VIEW quarantine AS
SELECT repo, "table_name", "reason", "row" FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'tables/quarantine/repo=api/build=ef9ec54f87bc4189a84e/data.parquet',
    'tables/quarantine/repo=web/build=afd2be422f865ca78805/data.parquet'
], schema = MAP {'table_name': {name: 'table_name', type: 'VARCHAR', default_value: NULL}, 'reason': {name: 'reason', type: 'VARCHAR', default_value: NULL}, 'row': {name: 'row', type: 'VARCHAR', default_value: NULL}}, hive_partitioning = false, filename = true));
COMMENT ON VIEW quarantine IS 'Rows that failed validation and were left out of the build, and frameworks that an error stopped early.';
COMMENT ON COLUMN quarantine."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN quarantine."table_name" IS 'The table that the row was meant for, or the framework.';
COMMENT ON COLUMN quarantine."reason" IS 'The rule that it broke.';
COMMENT ON COLUMN quarantine."row" IS 'The row, as JSON.';

CREATE OR REPLACE VIEW merkle AS
SELECT repo, "level", "package", "edge_type", "hash", "edge_count" FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'tables/merkle/repo=api/build=ef9ec54f87bc4189a84e/data.parquet',
    'tables/merkle/repo=web/build=afd2be422f865ca78805/data.parquet'
], schema = MAP {'level': {name: 'level', type: 'VARCHAR', default_value: NULL}, 'package': {name: 'package', type: 'VARCHAR', default_value: NULL}, 'edge_type': {name: 'edge_type', type: 'VARCHAR', default_value: NULL}, 'hash': {name: 'hash', type: 'VARCHAR', default_value: NULL}, 'edge_count': {name: 'edge_count', type: 'BIGINT', default_value: NULL}}, hive_partitioning = false, filename = true));
COMMENT ON VIEW merkle IS 'The Merkle tree over the edges: a row for each (package, edge type) group, each package, and the root.';
COMMENT ON COLUMN merkle."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN merkle."level" IS '`group`, `package` or `root`.';
COMMENT ON COLUMN merkle."package" IS 'The package of the edges'' source nodes.';
COMMENT ON COLUMN merkle."edge_type" IS 'The relation, read from source to target, such as `calls`.';
COMMENT ON COLUMN merkle."hash" IS 'The hash of this subtree.';
COMMENT ON COLUMN merkle."edge_count" IS 'The edges below it.';

CREATE OR REPLACE VIEW refs AS
-- `read_json` takes thirty times as long for each file.
WITH texts AS (
    SELECT split_part(filename, '/', -2) AS repo, 'current' AS kind, content FROM read_text('refs/' || coalesce(getvariable('history_repo'), '*') || '/current.json')
    UNION ALL SELECT repo, if(name LIKE 'days/%', 'day', 'commit'), content FROM (FROM (SELECT repo, name, content FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'past/refs/repo=api/685ac430ed248e5cc0036285ff622981d6abc47887fbef03fe021fe9f8d30e2f.parquet'
], schema = MAP {'name': {name: 'name', type: 'VARCHAR', default_value: NULL}, 'content': {name: 'content', type: 'VARCHAR', default_value: NULL}}, hive_partitioning = false, filename = true))
UNION ALL SELECT repo, name, content FROM (VALUES
    ('web', 'commits/3ac5c357a3c8011a7216b4e02cfbea57dcb0e313', '{"day":"2024-01-02","commit":"3ac5c357a3c8011a7216b4e02cfbea57dcb0e313","build":"afd2be422f865ca78805","snapshot_hash":"ec75067c7d2865d6a8f495c0932268415abecb2ecbeae01c098f6c30ff1b4efc","node_count":10,"edge_count":7,"fingerprint":"cd995f180ad9e40af81f","published_at":"2026-12-31T11:00:16+00:00","earlier":[],"release":"0.2.0+3b4ee686"}'),
    ('web', 'days/2024-01-02', '{"day":"2024-01-02","commit":"3ac5c357a3c8011a7216b4e02cfbea57dcb0e313","build":"afd2be422f865ca78805","snapshot_hash":"ec75067c7d2865d6a8f495c0932268415abecb2ecbeae01c098f6c30ff1b4efc","node_count":10,"edge_count":7,"fingerprint":"cd995f180ad9e40af81f","published_at":"2026-12-31T11:00:16+00:00","earlier":[],"release":"0.2.0+3b4ee686"}')
) AS listed(repo, name, content)) WHERE repo = coalesce(getvariable('history_repo'), repo))
)
SELECT repo, kind, unnest(from_json(content, '{
    "day": "DATE", "commit": "VARCHAR", "build": "VARCHAR", "snapshot_hash": "VARCHAR",
    "node_count": "BIGINT", "edge_count": "BIGINT", "fingerprint": "VARCHAR", "published_at": "TIMESTAMP",
    "earlier": [{"build": "VARCHAR", "commit": "VARCHAR", "fingerprint": "VARCHAR"}]
}')), coalesce(content ->> 'release', '0.1.0') AS release
FROM texts WHERE EXISTS (FROM read_csv('./format', auto_detect = false, header = false, columns = {version: 'VARCHAR'}));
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
COMMENT ON COLUMN refs.release IS 'The codelake that made the build: its version, then `+` and a hash of the code that decides the rows.';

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
FROM pairs JOIN (FROM (SELECT repo, "from_build", "to_build", "event", "edge_hash", "source_hash", "target_hash", "edge_type", "source", "target", "path", "line" FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'past/edge_events/repo=api/ff0c07e0ca03eedff10c722bcdfc20864c826abecb15808b0888c669e0f8d813.parquet'
], schema = MAP {'from_build': {name: 'from_build', type: 'VARCHAR', default_value: NULL}, 'to_build': {name: 'to_build', type: 'VARCHAR', default_value: NULL}, 'event': {name: 'event', type: 'VARCHAR', default_value: NULL}, 'edge_hash': {name: 'edge_hash', type: 'VARCHAR', default_value: NULL}, 'source_hash': {name: 'source_hash', type: 'VARCHAR', default_value: NULL}, 'target_hash': {name: 'target_hash', type: 'VARCHAR', default_value: NULL}, 'edge_type': {name: 'edge_type', type: 'VARCHAR', default_value: NULL}, 'source': {name: 'source', type: 'VARCHAR', default_value: NULL}, 'target': {name: 'target', type: 'VARCHAR', default_value: NULL}, 'path': {name: 'path', type: 'VARCHAR', default_value: NULL}, 'line': {name: 'line', type: 'INTEGER', default_value: NULL}}, hive_partitioning = false, filename = true))) WHERE repo = coalesce(getvariable('history_repo'), repo)) AS changes USING (repo, from_build, to_build);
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
SELECT repo, "project", "linked_build" FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'tables/project_members/repo=api/build=2af06ba6db94e4ea0add/data.parquet',
    'tables/project_members/repo=web/build=412786405003f91ccb8a/data.parquet'
], schema = MAP {'project': {name: 'project', type: 'VARCHAR', default_value: NULL}, 'linked_build': {name: 'linked_build', type: 'VARCHAR', default_value: NULL}}, hive_partitioning = false, filename = true));
COMMENT ON VIEW project_members IS 'The build of each repository that a project was last linked from.';
COMMENT ON COLUMN project_members."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN project_members."project" IS 'The project''s name.';
COMMENT ON COLUMN project_members."linked_build" IS 'The build''s id.';

CREATE OR REPLACE VIEW api_links AS
SELECT repo, "project", "method", "url", "path", "line", "caller_hash", "route_repo", "route_method", "route_url", "route_hash", "match" FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'tables/api_links/repo=api/build=2af06ba6db94e4ea0add/data.parquet',
    'tables/api_links/repo=web/build=412786405003f91ccb8a/data.parquet'
], schema = MAP {'project': {name: 'project', type: 'VARCHAR', default_value: NULL}, 'method': {name: 'method', type: 'VARCHAR', default_value: NULL}, 'url': {name: 'url', type: 'VARCHAR', default_value: NULL}, 'path': {name: 'path', type: 'VARCHAR', default_value: NULL}, 'line': {name: 'line', type: 'INTEGER', default_value: NULL}, 'caller_hash': {name: 'caller_hash', type: 'VARCHAR', default_value: NULL}, 'route_repo': {name: 'route_repo', type: 'VARCHAR', default_value: NULL}, 'route_method': {name: 'route_method', type: 'VARCHAR', default_value: NULL}, 'route_url': {name: 'route_url', type: 'VARCHAR', default_value: NULL}, 'route_hash': {name: 'route_hash', type: 'VARCHAR', default_value: NULL}, 'match': {name: 'match', type: 'VARCHAR', default_value: NULL}}, hive_partitioning = false, filename = true));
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
SELECT repo, "project", "method", "url", "path", "line", "caller_hash", "reason", "candidates" FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'tables/unlinked_calls/repo=api/build=2af06ba6db94e4ea0add/data.parquet',
    'tables/unlinked_calls/repo=web/build=412786405003f91ccb8a/data.parquet'
], schema = MAP {'project': {name: 'project', type: 'VARCHAR', default_value: NULL}, 'method': {name: 'method', type: 'VARCHAR', default_value: NULL}, 'url': {name: 'url', type: 'VARCHAR', default_value: NULL}, 'path': {name: 'path', type: 'VARCHAR', default_value: NULL}, 'line': {name: 'line', type: 'INTEGER', default_value: NULL}, 'caller_hash': {name: 'caller_hash', type: 'VARCHAR', default_value: NULL}, 'reason': {name: 'reason', type: 'VARCHAR', default_value: NULL}, 'candidates': {name: 'candidates', type: 'VARCHAR[]', default_value: NULL}}, hive_partitioning = false, filename = true));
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
SELECT repo, "project", "kind", "name", "symbol", "path", "line", "node_hash", "other_repo", "other_symbol", "other_path", "other_line", "other_hash" FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'tables/name_links/repo=api/build=2af06ba6db94e4ea0add/data.parquet',
    'tables/name_links/repo=web/build=412786405003f91ccb8a/data.parquet'
], schema = MAP {'project': {name: 'project', type: 'VARCHAR', default_value: NULL}, 'kind': {name: 'kind', type: 'VARCHAR', default_value: NULL}, 'name': {name: 'name', type: 'VARCHAR', default_value: NULL}, 'symbol': {name: 'symbol', type: 'VARCHAR', default_value: NULL}, 'path': {name: 'path', type: 'VARCHAR', default_value: NULL}, 'line': {name: 'line', type: 'INTEGER', default_value: NULL}, 'node_hash': {name: 'node_hash', type: 'VARCHAR', default_value: NULL}, 'other_repo': {name: 'other_repo', type: 'VARCHAR', default_value: NULL}, 'other_symbol': {name: 'other_symbol', type: 'VARCHAR', default_value: NULL}, 'other_path': {name: 'other_path', type: 'VARCHAR', default_value: NULL}, 'other_line': {name: 'other_line', type: 'INTEGER', default_value: NULL}, 'other_hash': {name: 'other_hash', type: 'VARCHAR', default_value: NULL}}, hive_partitioning = false, filename = true));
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
SELECT repo, "project", "view", "position", "layer", "name", "path", "line", "node_hash", "via", "note", "page", "endpoint", "route_hash", "access" FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'tables/flow_steps/repo=api/build=2af06ba6db94e4ea0add/data.parquet',
    'tables/flow_steps/repo=web/build=412786405003f91ccb8a/data.parquet'
], schema = MAP {'project': {name: 'project', type: 'VARCHAR', default_value: NULL}, 'view': {name: 'view', type: 'VARCHAR', default_value: NULL}, 'position': {name: 'position', type: 'INTEGER[]', default_value: NULL}, 'layer': {name: 'layer', type: 'VARCHAR', default_value: NULL}, 'name': {name: 'name', type: 'VARCHAR', default_value: NULL}, 'path': {name: 'path', type: 'VARCHAR', default_value: NULL}, 'line': {name: 'line', type: 'INTEGER', default_value: NULL}, 'node_hash': {name: 'node_hash', type: 'VARCHAR', default_value: NULL}, 'via': {name: 'via', type: 'VARCHAR', default_value: NULL}, 'note': {name: 'note', type: 'VARCHAR', default_value: NULL}, 'page': {name: 'page', type: 'VARCHAR', default_value: NULL}, 'endpoint': {name: 'endpoint', type: 'VARCHAR', default_value: NULL}, 'route_hash': {name: 'route_hash', type: 'VARCHAR', default_value: NULL}, 'access': {name: 'access', type: 'VARCHAR', default_value: NULL}}, hive_partitioning = false, filename = true));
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
COMMENT ON COLUMN flow_steps."access" IS 'For a table: `read`, `write` or `read, write`.';

CREATE OR REPLACE VIEW bodies AS
SELECT repo, "node_id", "names", "comments", "messages" FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'tables/bodies/repo=api/build=ef9ec54f87bc4189a84e/data.parquet',
    'tables/bodies/repo=web/build=afd2be422f865ca78805/data.parquet'
], schema = MAP {'node_id': {name: 'node_id', type: 'INTEGER', default_value: NULL}, 'names': {name: 'names', type: 'VARCHAR', default_value: NULL}, 'comments': {name: 'comments', type: 'VARCHAR', default_value: NULL}, 'messages': {name: 'messages', type: 'VARCHAR', default_value: NULL}}, hive_partitioning = false, filename = true));
COMMENT ON VIEW bodies IS 'The words in each definition''s own lines, outside tests. `***` stands for what may be a value.';
COMMENT ON COLUMN bodies."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN bodies."node_id" IS 'The node, as `nodes.node_id` of the same repository.';
COMMENT ON COLUMN bodies."names" IS 'The identifiers and keywords, sorted and with repeats.';
COMMENT ON COLUMN bodies."comments" IS 'The plain words of its comments, which ` | ` parts.';
COMMENT ON COLUMN bodies."messages" IS 'The same for its messages, or for a template''s text.';

CREATE OR REPLACE VIEW postings AS
SELECT repo, "term", "node_id", "score", "name_share" FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'tables/postings/repo=api/build=ef9ec54f87bc4189a84e/data.parquet',
    'tables/postings/repo=web/build=afd2be422f865ca78805/data.parquet'
], schema = MAP {'term': {name: 'term', type: 'VARCHAR', default_value: NULL}, 'node_id': {name: 'node_id', type: 'INTEGER', default_value: NULL}, 'score': {name: 'score', type: 'FLOAT', default_value: NULL}, 'name_share': {name: 'name_share', type: 'FLOAT', default_value: NULL}}, hive_partitioning = false, filename = true));
COMMENT ON VIEW postings IS 'What each stem adds to each node''s BM25 score, sorted by stem.';
COMMENT ON COLUMN postings."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN postings."term" IS 'A stem.';
COMMENT ON COLUMN postings."node_id" IS 'The node, as `nodes.node_id` of the same repository.';
COMMENT ON COLUMN postings."score" IS 'The BM25 weight of the stem in the node''s name, path, signature, doc and body.';
COMMENT ON COLUMN postings."name_share" IS 'The share of the node''s name that the stem makes up.';

CREATE OR REPLACE VIEW file_postings AS
SELECT repo, "term", "path", "text_score", "path_score" FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'tables/file_postings/repo=api/build=ef9ec54f87bc4189a84e/data.parquet',
    'tables/file_postings/repo=web/build=afd2be422f865ca78805/data.parquet'
], schema = MAP {'term': {name: 'term', type: 'VARCHAR', default_value: NULL}, 'path': {name: 'path', type: 'VARCHAR', default_value: NULL}, 'text_score': {name: 'text_score', type: 'FLOAT', default_value: NULL}, 'path_score': {name: 'path_score', type: 'FLOAT', default_value: NULL}}, hive_partitioning = false, filename = true));
COMMENT ON VIEW file_postings IS 'What each stem adds to each file''s BM25 scores, outside tests, sorted by stem.';
COMMENT ON COLUMN file_postings."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN file_postings."term" IS 'A stem.';
COMMENT ON COLUMN file_postings."path" IS 'The file, relative to the repository''s root.';
COMMENT ON COLUMN file_postings."text_score" IS 'The BM25 weight of the stem in all the file''s names, docs and bodies.';
COMMENT ON COLUMN file_postings."path_score" IS 'The BM25 weight of the stem in the file''s path.';

CREATE OR REPLACE VIEW terms AS
SELECT repo, "word", "term" FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'tables/terms/repo=api/build=ef9ec54f87bc4189a84e/data.parquet',
    'tables/terms/repo=web/build=afd2be422f865ca78805/data.parquet'
], schema = MAP {'word': {name: 'word', type: 'VARCHAR', default_value: NULL}, 'term': {name: 'term', type: 'VARCHAR', default_value: NULL}}, hive_partitioning = false, filename = true));
COMMENT ON VIEW terms IS 'The stem of each word in the build, so that plain SQL can stem a query.';
COMMENT ON COLUMN terms."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN terms."word" IS 'A word or whole identifier, in lower case.';
COMMENT ON COLUMN terms."term" IS 'A stem.';

CREATE OR REPLACE VIEW routes AS
SELECT repo, "method", "url", "handler_path", "handler_name", "is_test", "framework", "path", "line", "route_hash", "handler_hash", "handler_start_line", "handler_end_line" FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'tables/routes/repo=api/build=ef9ec54f87bc4189a84e/data.parquet',
    'tables/routes/repo=web/build=afd2be422f865ca78805/data.parquet'
], schema = MAP {'method': {name: 'method', type: 'VARCHAR', default_value: NULL}, 'url': {name: 'url', type: 'VARCHAR', default_value: NULL}, 'handler_path': {name: 'handler_path', type: 'VARCHAR', default_value: NULL}, 'handler_name': {name: 'handler_name', type: 'VARCHAR', default_value: NULL}, 'is_test': {name: 'is_test', type: 'BOOLEAN', default_value: NULL}, 'framework': {name: 'framework', type: 'VARCHAR', default_value: NULL}, 'path': {name: 'path', type: 'VARCHAR', default_value: NULL}, 'line': {name: 'line', type: 'INTEGER', default_value: NULL}, 'route_hash': {name: 'route_hash', type: 'VARCHAR', default_value: NULL}, 'handler_hash': {name: 'handler_hash', type: 'VARCHAR', default_value: NULL}, 'handler_start_line': {name: 'handler_start_line', type: 'INTEGER', default_value: NULL}, 'handler_end_line': {name: 'handler_end_line', type: 'INTEGER', default_value: NULL}}, hive_partitioning = false, filename = true));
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
SELECT repo, "method", "url", "path", "is_test", "line", "caller_path", "caller_hash", "host" FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'tables/api_calls/repo=api/build=ef9ec54f87bc4189a84e/data.parquet',
    'tables/api_calls/repo=web/build=afd2be422f865ca78805/data.parquet'
], schema = MAP {'method': {name: 'method', type: 'VARCHAR', default_value: NULL}, 'url': {name: 'url', type: 'VARCHAR', default_value: NULL}, 'path': {name: 'path', type: 'VARCHAR', default_value: NULL}, 'is_test': {name: 'is_test', type: 'BOOLEAN', default_value: NULL}, 'line': {name: 'line', type: 'INTEGER', default_value: NULL}, 'caller_path': {name: 'caller_path', type: 'VARCHAR', default_value: NULL}, 'caller_hash': {name: 'caller_hash', type: 'VARCHAR', default_value: NULL}, 'host': {name: 'host', type: 'VARCHAR', default_value: NULL}}, hive_partitioning = false, filename = true));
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
SELECT repo, "url", "path", "line", "page_hash" FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'tables/pages/repo=api/build=ef9ec54f87bc4189a84e/data.parquet',
    'tables/pages/repo=web/build=afd2be422f865ca78805/data.parquet'
], schema = MAP {'url': {name: 'url', type: 'VARCHAR', default_value: NULL}, 'path': {name: 'path', type: 'VARCHAR', default_value: NULL}, 'line': {name: 'line', type: 'INTEGER', default_value: NULL}, 'page_hash': {name: 'page_hash', type: 'VARCHAR', default_value: NULL}}, hive_partitioning = false, filename = true));
COMMENT ON VIEW pages IS 'One row for each page of a frontend.';
COMMENT ON COLUMN pages."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN pages."url" IS 'The URL''s path with every prefix, parameters as `{name}`, and no query string.';
COMMENT ON COLUMN pages."path" IS 'The file that declares the page''s route.';
COMMENT ON COLUMN pages."line" IS 'The line, from 1.';
COMMENT ON COLUMN pages."page_hash" IS 'The page''s node, which `renders` its components.';

CREATE OR REPLACE VIEW files_history AS
FROM (FROM (SELECT repo, "path", "language", "content_hash", "file_hash", "size", "status", "reason", valid_from, valid_to FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'past/files/repo=api/52c47ba0b70b5ab8ef545be788361f19252134a1baa44cfbdcb966e6729ae062.parquet'
], schema = MAP {'path': {name: 'path', type: 'VARCHAR', default_value: NULL}, 'language': {name: 'language', type: 'VARCHAR', default_value: NULL}, 'content_hash': {name: 'content_hash', type: 'VARCHAR', default_value: NULL}, 'file_hash': {name: 'file_hash', type: 'VARCHAR', default_value: NULL}, 'size': {name: 'size', type: 'BIGINT', default_value: NULL}, 'status': {name: 'status', type: 'VARCHAR', default_value: NULL}, 'reason': {name: 'reason', type: 'VARCHAR', default_value: NULL}, 'valid_from': {name: 'valid_from', type: 'DATE', default_value: NULL}, 'valid_to': {name: 'valid_to', type: 'DATE', default_value: NULL}}, hive_partitioning = false, filename = true)) WHERE valid_from IS NOT NULL
UNION ALL SELECT repo, "path", "language", "content_hash", "file_hash", "size", "status", "reason", since::DATE AS valid_from, until::DATE AS valid_to FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'tables/files/repo=web/build=afd2be422f865ca78805/data.parquet'
], schema = MAP {'path': {name: 'path', type: 'VARCHAR', default_value: NULL}, 'language': {name: 'language', type: 'VARCHAR', default_value: NULL}, 'content_hash': {name: 'content_hash', type: 'VARCHAR', default_value: NULL}, 'file_hash': {name: 'file_hash', type: 'VARCHAR', default_value: NULL}, 'size': {name: 'size', type: 'BIGINT', default_value: NULL}, 'status': {name: 'status', type: 'VARCHAR', default_value: NULL}, 'reason': {name: 'reason', type: 'VARCHAR', default_value: NULL}}, hive_partitioning = false, filename = true)) JOIN (VALUES
    ('web', 'afd2be422f865ca78805', '2024-01-02', NULL::VARCHAR)
) AS listed(repo, build, since, until) USING (repo, build)) WHERE repo = coalesce(getvariable('history_repo'), repo));
COMMENT ON VIEW files_history IS 'The rows of `files` on all built days, each with the days on which it was there.';
COMMENT ON COLUMN files_history."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN files_history."path" IS 'Relative to the repository''s root; a pruned folder ends in `/`.';
COMMENT ON COLUMN files_history."language" IS 'Its language or format, also for source code that is not read.';
COMMENT ON COLUMN files_history."content_hash" IS 'SHA-256 of its bytes, if they were read.';
COMMENT ON COLUMN files_history."file_hash" IS 'SHA-256 of the repository''s hash, path and content hash.';
COMMENT ON COLUMN files_history."size" IS 'Its size in bytes, if an extractor reads such files.';
COMMENT ON COLUMN files_history."status" IS '`indexed`, `partial` (syntax errors), `skipped` or `failed`.';
COMMENT ON COLUMN files_history."reason" IS 'Why it is not `indexed`.';
COMMENT ON COLUMN files_history."valid_from" IS 'The first built day that has the row.';
COMMENT ON COLUMN files_history."valid_to" IS 'The first built day after that without it; null while it holds.';

CREATE OR REPLACE VIEW nodes_history AS
FROM (FROM (SELECT repo, "node_hash", "name", "symbol", "qualified_name", "kind", "package", "language", "path", "start_line", "end_line", "is_test", "signature", "doc", "visibility", "body_hash", valid_from, valid_to FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'past/author_nodes/repo=api/e10e37c2c16c6d7b08816b87f20c210436357b86ef6e5571a2429bea91bd7944.parquet'
], schema = MAP {'node_hash': {name: 'node_hash', type: 'VARCHAR', default_value: NULL}, 'name': {name: 'name', type: 'VARCHAR', default_value: NULL}, 'symbol': {name: 'symbol', type: 'VARCHAR', default_value: NULL}, 'qualified_name': {name: 'qualified_name', type: 'VARCHAR', default_value: NULL}, 'kind': {name: 'kind', type: 'VARCHAR', default_value: NULL}, 'package': {name: 'package', type: 'VARCHAR', default_value: NULL}, 'language': {name: 'language', type: 'VARCHAR', default_value: NULL}, 'path': {name: 'path', type: 'VARCHAR', default_value: NULL}, 'start_line': {name: 'start_line', type: 'INTEGER', default_value: NULL}, 'end_line': {name: 'end_line', type: 'INTEGER', default_value: NULL}, 'is_test': {name: 'is_test', type: 'BOOLEAN', default_value: NULL}, 'signature': {name: 'signature', type: 'VARCHAR', default_value: NULL}, 'doc': {name: 'doc', type: 'VARCHAR', default_value: NULL}, 'visibility': {name: 'visibility', type: 'VARCHAR', default_value: NULL}, 'body_hash': {name: 'body_hash', type: 'VARCHAR', default_value: NULL}, 'valid_from': {name: 'valid_from', type: 'DATE', default_value: NULL}, 'valid_to': {name: 'valid_to', type: 'DATE', default_value: NULL}}, hive_partitioning = false, filename = true)) WHERE valid_from IS NOT NULL
UNION ALL SELECT repo, "node_hash", "name", "symbol", "qualified_name", "kind", "package", "language", "path", "start_line", "end_line", "is_test", "signature", "doc", "visibility", "body_hash", since::DATE AS valid_from, until::DATE AS valid_to FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'tables/author_nodes/repo=web/build=4f28163632ade862f3b0/data.parquet'
], schema = MAP {'node_hash': {name: 'node_hash', type: 'VARCHAR', default_value: NULL}, 'node_id': {name: 'node_id', type: 'INTEGER', default_value: NULL}, 'name': {name: 'name', type: 'VARCHAR', default_value: NULL}, 'symbol': {name: 'symbol', type: 'VARCHAR', default_value: NULL}, 'qualified_name': {name: 'qualified_name', type: 'VARCHAR', default_value: NULL}, 'kind': {name: 'kind', type: 'VARCHAR', default_value: NULL}, 'package': {name: 'package', type: 'VARCHAR', default_value: NULL}, 'language': {name: 'language', type: 'VARCHAR', default_value: NULL}, 'path': {name: 'path', type: 'VARCHAR', default_value: NULL}, 'start_line': {name: 'start_line', type: 'INTEGER', default_value: NULL}, 'end_line': {name: 'end_line', type: 'INTEGER', default_value: NULL}, 'is_test': {name: 'is_test', type: 'BOOLEAN', default_value: NULL}, 'signature': {name: 'signature', type: 'VARCHAR', default_value: NULL}, 'doc': {name: 'doc', type: 'VARCHAR', default_value: NULL}, 'visibility': {name: 'visibility', type: 'VARCHAR', default_value: NULL}, 'body_hash': {name: 'body_hash', type: 'VARCHAR', default_value: NULL}}, hive_partitioning = false, filename = true)) JOIN (VALUES
    ('web', '4f28163632ade862f3b0', '2024-01-02', NULL::VARCHAR)
) AS listed(repo, build, since, until) USING (repo, build)
UNION ALL SELECT repo, "node_hash", "name", "symbol", "qualified_name", "kind", "package", "language", "path", "start_line", "end_line", "is_test", "signature", "doc", "visibility", "body_hash", valid_from, valid_to FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'past/nodes/repo=api/fa63ad6164b426d885a761faf42c128dad3ea8e12e1fec066b9853f8a0bef328.parquet'
], schema = MAP {'node_hash': {name: 'node_hash', type: 'VARCHAR', default_value: NULL}, 'name': {name: 'name', type: 'VARCHAR', default_value: NULL}, 'symbol': {name: 'symbol', type: 'VARCHAR', default_value: NULL}, 'qualified_name': {name: 'qualified_name', type: 'VARCHAR', default_value: NULL}, 'kind': {name: 'kind', type: 'VARCHAR', default_value: NULL}, 'package': {name: 'package', type: 'VARCHAR', default_value: NULL}, 'language': {name: 'language', type: 'VARCHAR', default_value: NULL}, 'path': {name: 'path', type: 'VARCHAR', default_value: NULL}, 'start_line': {name: 'start_line', type: 'INTEGER', default_value: NULL}, 'end_line': {name: 'end_line', type: 'INTEGER', default_value: NULL}, 'is_test': {name: 'is_test', type: 'BOOLEAN', default_value: NULL}, 'signature': {name: 'signature', type: 'VARCHAR', default_value: NULL}, 'doc': {name: 'doc', type: 'VARCHAR', default_value: NULL}, 'visibility': {name: 'visibility', type: 'VARCHAR', default_value: NULL}, 'body_hash': {name: 'body_hash', type: 'VARCHAR', default_value: NULL}, 'valid_from': {name: 'valid_from', type: 'DATE', default_value: NULL}, 'valid_to': {name: 'valid_to', type: 'DATE', default_value: NULL}}, hive_partitioning = false, filename = true)) WHERE valid_from IS NOT NULL
UNION ALL SELECT repo, "node_hash", "name", "symbol", "qualified_name", "kind", "package", "language", "path", "start_line", "end_line", "is_test", "signature", "doc", "visibility", "body_hash", since::DATE AS valid_from, until::DATE AS valid_to FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'tables/nodes/repo=web/build=afd2be422f865ca78805/data.parquet'
], schema = MAP {'node_hash': {name: 'node_hash', type: 'VARCHAR', default_value: NULL}, 'node_id': {name: 'node_id', type: 'INTEGER', default_value: NULL}, 'name': {name: 'name', type: 'VARCHAR', default_value: NULL}, 'symbol': {name: 'symbol', type: 'VARCHAR', default_value: NULL}, 'qualified_name': {name: 'qualified_name', type: 'VARCHAR', default_value: NULL}, 'kind': {name: 'kind', type: 'VARCHAR', default_value: NULL}, 'package': {name: 'package', type: 'VARCHAR', default_value: NULL}, 'language': {name: 'language', type: 'VARCHAR', default_value: NULL}, 'path': {name: 'path', type: 'VARCHAR', default_value: NULL}, 'start_line': {name: 'start_line', type: 'INTEGER', default_value: NULL}, 'end_line': {name: 'end_line', type: 'INTEGER', default_value: NULL}, 'is_test': {name: 'is_test', type: 'BOOLEAN', default_value: NULL}, 'signature': {name: 'signature', type: 'VARCHAR', default_value: NULL}, 'doc': {name: 'doc', type: 'VARCHAR', default_value: NULL}, 'visibility': {name: 'visibility', type: 'VARCHAR', default_value: NULL}, 'body_hash': {name: 'body_hash', type: 'VARCHAR', default_value: NULL}}, hive_partitioning = false, filename = true)) JOIN (VALUES
    ('web', 'afd2be422f865ca78805', '2024-01-02', NULL::VARCHAR)
) AS listed(repo, build, since, until) USING (repo, build)) WHERE repo = coalesce(getvariable('history_repo'), repo));
COMMENT ON VIEW nodes_history IS 'The rows of `nodes` on all built days, each with the days on which it was there.';
COMMENT ON COLUMN nodes_history."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN nodes_history."node_hash" IS 'SHA-256 of `node`, repository URL, package, symbol and kind.';
COMMENT ON COLUMN nodes_history."name" IS 'The bare name, such as `add`.';
COMMENT ON COLUMN nodes_history."symbol" IS 'The dotted nesting inside its file, such as `Cart.add`; a file''s path.';
COMMENT ON COLUMN nodes_history."qualified_name" IS 'The symbol after its module or namespace.';
COMMENT ON COLUMN nodes_history."kind" IS '`file`, `class`, `function`, `method`, `field`, `external` and so on.';
COMMENT ON COLUMN nodes_history."package" IS 'What tells it from the same symbol elsewhere: its file, folder or namespace.';
COMMENT ON COLUMN nodes_history."language" IS 'The language or format that defines or names it.';
COMMENT ON COLUMN nodes_history."path" IS 'The file, relative to the repository''s root.';
COMMENT ON COLUMN nodes_history."start_line" IS 'The first line, from 1.';
COMMENT ON COLUMN nodes_history."end_line" IS 'The last line, inclusive.';
COMMENT ON COLUMN nodes_history."is_test" IS 'Whether it is test code.';
COMMENT ON COLUMN nodes_history."signature" IS 'The head of its declaration, with `"..."` for each string value.';
COMMENT ON COLUMN nodes_history."doc" IS 'Its docstring or doc comment, up to 2,000 characters.';
COMMENT ON COLUMN nodes_history."visibility" IS '`public`, `protected`, `internal`, `package` or `private`.';
COMMENT ON COLUMN nodes_history."body_hash" IS 'SHA-256 of its source text.';
COMMENT ON COLUMN nodes_history."valid_from" IS 'The first built day that has the row.';
COMMENT ON COLUMN nodes_history."valid_to" IS 'The first built day after that without it; null while it holds.';

CREATE OR REPLACE VIEW edges_history AS
FROM (FROM (SELECT repo, "edge_hash", "source_hash", "target_hash", "edge_type", "provenance", "confidence", "path", "line", valid_from, valid_to FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'past/author_edges/repo=api/85bd08145433bf9ee0bda69551d481b56c53b16834a9eb0bc84c22a1257aeb5b.parquet'
], schema = MAP {'edge_hash': {name: 'edge_hash', type: 'VARCHAR', default_value: NULL}, 'source_hash': {name: 'source_hash', type: 'VARCHAR', default_value: NULL}, 'target_hash': {name: 'target_hash', type: 'VARCHAR', default_value: NULL}, 'edge_type': {name: 'edge_type', type: 'VARCHAR', default_value: NULL}, 'provenance': {name: 'provenance', type: 'VARCHAR', default_value: NULL}, 'confidence': {name: 'confidence', type: 'DOUBLE', default_value: NULL}, 'path': {name: 'path', type: 'VARCHAR', default_value: NULL}, 'line': {name: 'line', type: 'INTEGER', default_value: NULL}, 'valid_from': {name: 'valid_from', type: 'DATE', default_value: NULL}, 'valid_to': {name: 'valid_to', type: 'DATE', default_value: NULL}}, hive_partitioning = false, filename = true)) WHERE valid_from IS NOT NULL
UNION ALL SELECT repo, "edge_hash", "source_hash", "target_hash", "edge_type", "provenance", "confidence", "path", "line", since::DATE AS valid_from, until::DATE AS valid_to FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'tables/author_edges/repo=web/build=4f28163632ade862f3b0/data.parquet'
], schema = MAP {'edge_hash': {name: 'edge_hash', type: 'VARCHAR', default_value: NULL}, 'source_hash': {name: 'source_hash', type: 'VARCHAR', default_value: NULL}, 'target_hash': {name: 'target_hash', type: 'VARCHAR', default_value: NULL}, 'edge_type': {name: 'edge_type', type: 'VARCHAR', default_value: NULL}, 'provenance': {name: 'provenance', type: 'VARCHAR', default_value: NULL}, 'confidence': {name: 'confidence', type: 'DOUBLE', default_value: NULL}, 'path': {name: 'path', type: 'VARCHAR', default_value: NULL}, 'line': {name: 'line', type: 'INTEGER', default_value: NULL}}, hive_partitioning = false, filename = true)) JOIN (VALUES
    ('web', '4f28163632ade862f3b0', '2024-01-02', NULL::VARCHAR)
) AS listed(repo, build, since, until) USING (repo, build)
UNION ALL SELECT repo, "edge_hash", "source_hash", "target_hash", "edge_type", "provenance", "confidence", "path", "line", valid_from, valid_to FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'past/edges/repo=api/b8e80b879a74c23d2007a8581db152f1a6a08f964e419e76adb9290196386b2a.parquet'
], schema = MAP {'edge_hash': {name: 'edge_hash', type: 'VARCHAR', default_value: NULL}, 'source_hash': {name: 'source_hash', type: 'VARCHAR', default_value: NULL}, 'target_hash': {name: 'target_hash', type: 'VARCHAR', default_value: NULL}, 'edge_type': {name: 'edge_type', type: 'VARCHAR', default_value: NULL}, 'provenance': {name: 'provenance', type: 'VARCHAR', default_value: NULL}, 'confidence': {name: 'confidence', type: 'DOUBLE', default_value: NULL}, 'path': {name: 'path', type: 'VARCHAR', default_value: NULL}, 'line': {name: 'line', type: 'INTEGER', default_value: NULL}, 'valid_from': {name: 'valid_from', type: 'DATE', default_value: NULL}, 'valid_to': {name: 'valid_to', type: 'DATE', default_value: NULL}}, hive_partitioning = false, filename = true)) WHERE valid_from IS NOT NULL
UNION ALL SELECT repo, "edge_hash", "source_hash", "target_hash", "edge_type", "provenance", "confidence", "path", "line", since::DATE AS valid_from, until::DATE AS valid_to FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'tables/edges/repo=web/build=afd2be422f865ca78805/data.parquet'
], schema = MAP {'edge_hash': {name: 'edge_hash', type: 'VARCHAR', default_value: NULL}, 'source_hash': {name: 'source_hash', type: 'VARCHAR', default_value: NULL}, 'target_hash': {name: 'target_hash', type: 'VARCHAR', default_value: NULL}, 'edge_type': {name: 'edge_type', type: 'VARCHAR', default_value: NULL}, 'provenance': {name: 'provenance', type: 'VARCHAR', default_value: NULL}, 'confidence': {name: 'confidence', type: 'DOUBLE', default_value: NULL}, 'path': {name: 'path', type: 'VARCHAR', default_value: NULL}, 'line': {name: 'line', type: 'INTEGER', default_value: NULL}}, hive_partitioning = false, filename = true)) JOIN (VALUES
    ('web', 'afd2be422f865ca78805', '2024-01-02', NULL::VARCHAR)
) AS listed(repo, build, since, until) USING (repo, build)) WHERE repo = coalesce(getvariable('history_repo'), repo));
COMMENT ON VIEW edges_history IS 'The rows of `edges` on all built days, each with the days on which it was there.';
COMMENT ON COLUMN edges_history."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN edges_history."edge_hash" IS 'SHA-256 of `edge`, source hash, target hash, edge type and provenance.';
COMMENT ON COLUMN edges_history."source_hash" IS 'The node that the edge starts from.';
COMMENT ON COLUMN edges_history."target_hash" IS 'The node that the edge leads to.';
COMMENT ON COLUMN edges_history."edge_type" IS 'The relation, read from source to target, such as `calls`.';
COMMENT ON COLUMN edges_history."provenance" IS 'How the edge was found, such as `ast_resolved`.';
COMMENT ON COLUMN edges_history."confidence" IS 'How sure the evidence is, from 0 to 1.';
COMMENT ON COLUMN edges_history."path" IS 'The file, relative to the repository''s root.';
COMMENT ON COLUMN edges_history."line" IS 'The line, from 1.';
COMMENT ON COLUMN edges_history."valid_from" IS 'The first built day that has the row.';
COMMENT ON COLUMN edges_history."valid_to" IS 'The first built day after that without it; null while it holds.';

CREATE OR REPLACE VIEW sites_history AS
FROM (FROM (SELECT repo, "edge_hash", "path", "line", "col", valid_from, valid_to FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'past/sites/repo=api/20d9043b0f14a4d79436e157842aa3e2235236123b611de9c1a141333a5d1ed5.parquet'
], schema = MAP {'edge_hash': {name: 'edge_hash', type: 'VARCHAR', default_value: NULL}, 'path': {name: 'path', type: 'VARCHAR', default_value: NULL}, 'line': {name: 'line', type: 'INTEGER', default_value: NULL}, 'col': {name: 'col', type: 'INTEGER', default_value: NULL}, 'valid_from': {name: 'valid_from', type: 'DATE', default_value: NULL}, 'valid_to': {name: 'valid_to', type: 'DATE', default_value: NULL}}, hive_partitioning = false, filename = true)) WHERE valid_from IS NOT NULL
UNION ALL SELECT repo, "edge_hash", "path", "line", "col", since::DATE AS valid_from, until::DATE AS valid_to FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'tables/sites/repo=web/build=afd2be422f865ca78805/data.parquet'
], schema = MAP {'edge_hash': {name: 'edge_hash', type: 'VARCHAR', default_value: NULL}, 'path': {name: 'path', type: 'VARCHAR', default_value: NULL}, 'line': {name: 'line', type: 'INTEGER', default_value: NULL}, 'col': {name: 'col', type: 'INTEGER', default_value: NULL}}, hive_partitioning = false, filename = true)) JOIN (VALUES
    ('web', 'afd2be422f865ca78805', '2024-01-02', NULL::VARCHAR)
) AS listed(repo, build, since, until) USING (repo, build)) WHERE repo = coalesce(getvariable('history_repo'), repo));
COMMENT ON VIEW sites_history IS 'The rows of `sites` on all built days, each with the days on which it was there.';
COMMENT ON COLUMN sites_history."repo" IS 'The repository''s name in this lake.';
COMMENT ON COLUMN sites_history."edge_hash" IS 'SHA-256 of `edge`, source hash, target hash, edge type and provenance.';
COMMENT ON COLUMN sites_history."path" IS 'The file, relative to the repository''s root.';
COMMENT ON COLUMN sites_history."line" IS 'The line, from 1.';
COMMENT ON COLUMN sites_history."col" IS 'The column of the name, from 1, in bytes of UTF-8.';
COMMENT ON COLUMN sites_history."valid_from" IS 'The first built day that has the row.';
COMMENT ON COLUMN sites_history."valid_to" IS 'The first built day after that without it; null while it holds.';

CREATE OR REPLACE VIEW calls AS
SELECT edges.repo, source.symbol AS caller, edges.path, edges.line, source.is_test,
       target.symbol AS callee, target.kind AS callee_kind, target.repo AS callee_repo, target.path AS callee_path,
       target.start_line AS callee_line, provenance, confidence, source_hash, target_hash
FROM edges
ANTI JOIN (
    SELECT edge_hash FROM (SELECT repo, "edge_hash", "edge_type", "external_hash", "external_id", "link_hash" FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'tables/linked_edges/repo=web/build=5fc15c94dfc0a7c95965/data.parquet'
], schema = MAP {'edge_hash': {name: 'edge_hash', type: 'VARCHAR', default_value: NULL}, 'edge_type': {name: 'edge_type', type: 'VARCHAR', default_value: NULL}, 'external_hash': {name: 'external_hash', type: 'VARCHAR', default_value: NULL}, 'external_id': {name: 'external_id', type: 'INTEGER', default_value: NULL}, 'link_hash': {name: 'link_hash', type: 'VARCHAR', default_value: NULL}}, hive_partitioning = false, filename = true)))
    UNION ALL
    -- Release 0.1.0 stored no `linked_edges`. There, an edge and its link are known by the site that they share.
    SELECT edge_hash FROM (SELECT repo, "edge_hash", "path", "line", "col" FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'tables/sites/repo=api/build=ef9ec54f87bc4189a84e/data.parquet',
    'tables/sites/repo=web/build=afd2be422f865ca78805/data.parquet'
], schema = MAP {'edge_hash': {name: 'edge_hash', type: 'VARCHAR', default_value: NULL}, 'path': {name: 'path', type: 'VARCHAR', default_value: NULL}, 'line': {name: 'line', type: 'INTEGER', default_value: NULL}, 'col': {name: 'col', type: 'INTEGER', default_value: NULL}}, hive_partitioning = false, filename = true)))
    SEMI JOIN (FROM (SELECT repo, "edge_hash", "path", "line", "col" FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'tables/cross_repo_sites/repo=web/build=5fc15c94dfc0a7c95965/data.parquet'
], schema = MAP {'edge_hash': {name: 'edge_hash', type: 'VARCHAR', default_value: NULL}, 'path': {name: 'path', type: 'VARCHAR', default_value: NULL}, 'line': {name: 'line', type: 'INTEGER', default_value: NULL}, 'col': {name: 'col', type: 'INTEGER', default_value: NULL}}, hive_partitioning = false, filename = true))) ANTI JOIN (SELECT repo, "edge_hash", "edge_type", "external_hash", "external_id", "link_hash" FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'tables/linked_edges/repo=web/build=5fc15c94dfc0a7c95965/data.parquet'
], schema = MAP {'edge_hash': {name: 'edge_hash', type: 'VARCHAR', default_value: NULL}, 'edge_type': {name: 'edge_type', type: 'VARCHAR', default_value: NULL}, 'external_hash': {name: 'external_hash', type: 'VARCHAR', default_value: NULL}, 'external_id': {name: 'external_id', type: 'INTEGER', default_value: NULL}, 'link_hash': {name: 'link_hash', type: 'VARCHAR', default_value: NULL}}, hive_partitioning = false, filename = true))) USING (repo)) USING (repo, path, line, col)
) USING (edge_hash)
JOIN nodes AS source ON source.node_hash = source_hash
JOIN nodes AS target ON target.node_hash = target_hash
WHERE edge_type = 'calls';
COMMENT ON VIEW calls IS 'One row for each caller and callee, with the names of both. A call into another repository leads to the provider.';
COMMENT ON COLUMN calls.repo IS 'The repository''s name in this lake.';
COMMENT ON COLUMN calls.caller IS 'The symbol that calls; for top-level code, its file.';
COMMENT ON COLUMN calls.path IS 'The file of the first call.';
COMMENT ON COLUMN calls.line IS 'The line of the first call.';
COMMENT ON COLUMN calls.is_test IS 'Whether the caller is test code.';
COMMENT ON COLUMN calls.callee IS 'The symbol that is called.';
COMMENT ON COLUMN calls.callee_kind IS 'Its kind; `external` if no repository in the lake is known to define it.';
COMMENT ON COLUMN calls.callee_repo IS 'The repository of its node.';
COMMENT ON COLUMN calls.callee_path IS 'The file that defines it; null if it is external.';
COMMENT ON COLUMN calls.callee_line IS 'Its first line.';
COMMENT ON COLUMN calls.provenance IS 'How the edge was found.';
COMMENT ON COLUMN calls.confidence IS 'How sure the evidence is, from 0 to 1.';
COMMENT ON COLUMN calls.source_hash IS 'The caller''s node.';
COMMENT ON COLUMN calls.target_hash IS 'The callee''s node.';

CREATE OR REPLACE MACRO unread_sources() AS TABLE
SELECT repo, path, language, CASE
    WHEN language IN ('kotlin', 'scala', 'groovy', 'clojure', 'jsp', 'freemarker') THEN ['java']
    WHEN language IN ('fsharp', 'vb', 'xaml', 'webforms', 'razor') THEN ['csharp']
    WHEN language IN ('coffeescript', 'mdx', 'ejs', 'pug', 'handlebars', 'nunjucks', 'vue', 'svelte', 'astro', 'angular') THEN ['typescript']
    WHEN language IN ('haml', 'slim', 'jbuilder', 'liquid', 'erb') THEN ['ruby']
    WHEN language IN ('cython', 'mako', 'jupyter') THEN ['python']
    WHEN language IN ('gotemplate', 'templ') THEN ['go']
    -- A page's own scripts see the functions of plain JavaScript files, and not those of modules.
    WHEN language = 'html' THEN ['javascript']
    ELSE [language]
END AS may_use
FROM files
WHERE language IS NOT NULL AND language NOT IN ('json', 'yaml', 'xml')
  AND (
    status = 'failed' OR status = 'skipped' AND regexp_matches(reason, '^(no extractor reads|oversized)')
    -- Generated code may call written code, unless it is a schema's types or a plain migration.
    OR status = 'skipped' AND prefix(reason, 'generated') AND NOT regexp_matches(path, '(?i)(^|/)migrations/|[._](pb2?|grpc)[._]|\.d\.ts$|\.pyi$')
  );
COMMENT ON MACRO TABLE unread_sources IS 'The source files that are not in the graph, each with the languages whose definitions it may use.';

CREATE OR REPLACE VIEW coverage AS
WITH by_status AS (
    SELECT repo,
           count(*) FILTER (status = 'indexed') AS indexed, count(*) FILTER (status = 'partial') AS partial,
           count(*) FILTER (status = 'skipped') AS skipped, count(*) FILTER (status = 'failed') AS failed
    FROM files GROUP BY repo
),
-- A reference to another repository has a site at its external node, besides its link or its row of `unresolved`.
placed AS (
    SELECT repo, sum(weight) AS found FROM (
        SELECT repo, 1 AS weight FROM sites
        UNION ALL SELECT repo, -1 FROM (SELECT repo, "edge_hash", "path", "line", "col" FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'tables/cross_repo_sites/repo=web/build=5fc15c94dfc0a7c95965/data.parquet'
], schema = MAP {'edge_hash': {name: 'edge_hash', type: 'VARCHAR', default_value: NULL}, 'path': {name: 'path', type: 'VARCHAR', default_value: NULL}, 'line': {name: 'line', type: 'INTEGER', default_value: NULL}, 'col': {name: 'col', type: 'INTEGER', default_value: NULL}}, hive_partitioning = false, filename = true)))
        UNION ALL SELECT repo, -1 FROM (SELECT repo, "path", "line", "col", "name", "edge_type", "reason", "candidates", "source_hash" FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'tables/cross_repo_unresolved/repo=web/build=5fc15c94dfc0a7c95965/data.parquet'
], schema = MAP {'path': {name: 'path', type: 'VARCHAR', default_value: NULL}, 'line': {name: 'line', type: 'INTEGER', default_value: NULL}, 'col': {name: 'col', type: 'INTEGER', default_value: NULL}, 'name': {name: 'name', type: 'VARCHAR', default_value: NULL}, 'edge_type': {name: 'edge_type', type: 'VARCHAR', default_value: NULL}, 'reason': {name: 'reason', type: 'VARCHAR', default_value: NULL}, 'candidates': {name: 'candidates', type: 'VARCHAR[]', default_value: NULL}, 'source_hash': {name: 'source_hash', type: 'VARCHAR', default_value: NULL}}, hive_partitioning = false, filename = true)))
    ) GROUP BY repo
),
missed AS (SELECT repo, count(*) AS lost FROM unresolved GROUP BY repo),
unread AS (SELECT repo, count(*) AS files FROM unread_sources() GROUP BY repo)
SELECT repo, indexed, partial, skipped, failed, coalesce(lost, 0) AS unresolved,
       round(found / (found + coalesce(lost, 0)), 3) AS resolved_share, coalesce(unread.files, 0) AS unread_source
FROM by_status LEFT JOIN placed USING (repo) LEFT JOIN missed USING (repo) LEFT JOIN unread USING (repo);
COMMENT ON VIEW coverage IS 'How much of each repository is in the graph.';
COMMENT ON COLUMN coverage.repo IS 'The repository''s name in this lake.';
COMMENT ON COLUMN coverage.indexed IS 'Files read in full.';
COMMENT ON COLUMN coverage.partial IS 'Files read in spite of syntax errors.';
COMMENT ON COLUMN coverage.skipped IS 'Files and folders left out on purpose.';
COMMENT ON COLUMN coverage.failed IS 'Files that could not be read.';
COMMENT ON COLUMN coverage.unresolved IS 'References without an edge.';
COMMENT ON COLUMN coverage.resolved_share IS 'The share of references that have an edge.';
COMMENT ON COLUMN coverage.unread_source IS 'Source files that are not in the graph: in a language that no extractor reads, too large, generated, or failed.';

CREATE OR REPLACE VIEW crossings AS
SELECT s.repo AS source_repo, s.node_id AS source_id, t.repo AS target_repo, t.node_id AS target_id,
       edge_type, confidence, e.repo, e.path, e.line
FROM (FROM (SELECT repo, "edge_hash", "source_hash", "target_hash", "edge_type", "provenance", "confidence", "path", "line" FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'tables/cross_repo_edges/repo=web/build=5fc15c94dfc0a7c95965/data.parquet'
], schema = MAP {'edge_hash': {name: 'edge_hash', type: 'VARCHAR', default_value: NULL}, 'source_hash': {name: 'source_hash', type: 'VARCHAR', default_value: NULL}, 'target_hash': {name: 'target_hash', type: 'VARCHAR', default_value: NULL}, 'edge_type': {name: 'edge_type', type: 'VARCHAR', default_value: NULL}, 'provenance': {name: 'provenance', type: 'VARCHAR', default_value: NULL}, 'confidence': {name: 'confidence', type: 'DOUBLE', default_value: NULL}, 'path': {name: 'path', type: 'VARCHAR', default_value: NULL}, 'line': {name: 'line', type: 'INTEGER', default_value: NULL}}, hive_partitioning = false, filename = true))) UNION ALL FROM (SELECT repo, "edge_hash", "source_hash", "target_hash", "edge_type", "provenance", "confidence", "path", "line" FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'tables/project_edges/repo=api/build=c3e3b3b2a3e733d7ffbe/data.parquet',
    'tables/project_edges/repo=web/build=8208fb3dbf7bdc8d85cd/data.parquet'
], schema = MAP {'edge_hash': {name: 'edge_hash', type: 'VARCHAR', default_value: NULL}, 'source_hash': {name: 'source_hash', type: 'VARCHAR', default_value: NULL}, 'target_hash': {name: 'target_hash', type: 'VARCHAR', default_value: NULL}, 'edge_type': {name: 'edge_type', type: 'VARCHAR', default_value: NULL}, 'provenance': {name: 'provenance', type: 'VARCHAR', default_value: NULL}, 'confidence': {name: 'confidence', type: 'DOUBLE', default_value: NULL}, 'path': {name: 'path', type: 'VARCHAR', default_value: NULL}, 'line': {name: 'line', type: 'INTEGER', default_value: NULL}}, hive_partitioning = false, filename = true)))) AS e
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
SELECT edge_type, weight::DECIMAL(3, 2) AS weight FROM (VALUES ('calls', 1.0), ('implements', 0.8), ('overrides', 0.8), ('implements_rpc', 0.8), ('extends', 0.7), ('handles_route', 0.7), ('tests', 0.6), ('accesses_field', 0.6), ('consumes_rpc', 0.6), ('runs', 0.6), ('imports', 0.5), ('depends_on', 0.5), ('consumes_endpoint', 0.5), ('type_hint_of', 0.5), ('co_tested_with', 0.5), ('tested_by', 0.5), ('executes_process', 0.5), ('renders', 0.5), ('references', 0.4), ('throws', 0.4), ('reads_env', 0.4), ('deployed_by', 0.4), ('inherits', 0.3), ('decorates', 0.3), ('publishes', 0.3), ('subscribes', 0.3), ('deploys', 0.3), ('exposes', 0.3), ('configures', 0.3), ('connects_to', 0.3), ('gated_by_flag', 0.3), ('navigates_to', 0.3), ('documents', 0.2), ('similar_to', 0.15), ('contains', 0.0), ('member_of', 0.0), ('owned_by', 0.0), ('authored_by', 0.0)) AS listed(edge_type, weight);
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
       node_hash, access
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
COMMENT ON COLUMN flows.access IS 'For a table, what the step above does with it: `read`, `write` or `read, write`.';

CREATE OR REPLACE VIEW hotspots AS
WITH fan_in AS (
    SELECT target_hash AS node_hash, count(DISTINCT source_hash) AS caller_count
    FROM calls WHERE NOT is_test AND source_hash <> target_hash GROUP BY ALL
),
versions AS (
    SELECT node_hash, body_hash <> lag(body_hash) OVER (PARTITION BY node_hash ORDER BY valid_from) AS is_edit
    FROM (FROM (SELECT repo, "node_hash", "name", "symbol", "qualified_name", "kind", "package", "language", "path", "start_line", "end_line", "is_test", "signature", "doc", "visibility", "body_hash", valid_from, valid_to FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'past/nodes/repo=api/fa63ad6164b426d885a761faf42c128dad3ea8e12e1fec066b9853f8a0bef328.parquet'
], schema = MAP {'node_hash': {name: 'node_hash', type: 'VARCHAR', default_value: NULL}, 'name': {name: 'name', type: 'VARCHAR', default_value: NULL}, 'symbol': {name: 'symbol', type: 'VARCHAR', default_value: NULL}, 'qualified_name': {name: 'qualified_name', type: 'VARCHAR', default_value: NULL}, 'kind': {name: 'kind', type: 'VARCHAR', default_value: NULL}, 'package': {name: 'package', type: 'VARCHAR', default_value: NULL}, 'language': {name: 'language', type: 'VARCHAR', default_value: NULL}, 'path': {name: 'path', type: 'VARCHAR', default_value: NULL}, 'start_line': {name: 'start_line', type: 'INTEGER', default_value: NULL}, 'end_line': {name: 'end_line', type: 'INTEGER', default_value: NULL}, 'is_test': {name: 'is_test', type: 'BOOLEAN', default_value: NULL}, 'signature': {name: 'signature', type: 'VARCHAR', default_value: NULL}, 'doc': {name: 'doc', type: 'VARCHAR', default_value: NULL}, 'visibility': {name: 'visibility', type: 'VARCHAR', default_value: NULL}, 'body_hash': {name: 'body_hash', type: 'VARCHAR', default_value: NULL}, 'valid_from': {name: 'valid_from', type: 'DATE', default_value: NULL}, 'valid_to': {name: 'valid_to', type: 'DATE', default_value: NULL}}, hive_partitioning = false, filename = true)) WHERE valid_from IS NOT NULL
UNION ALL SELECT repo, "node_hash", "name", "symbol", "qualified_name", "kind", "package", "language", "path", "start_line", "end_line", "is_test", "signature", "doc", "visibility", "body_hash", since::DATE AS valid_from, until::DATE AS valid_to FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'tables/nodes/repo=web/build=afd2be422f865ca78805/data.parquet'
], schema = MAP {'node_hash': {name: 'node_hash', type: 'VARCHAR', default_value: NULL}, 'node_id': {name: 'node_id', type: 'INTEGER', default_value: NULL}, 'name': {name: 'name', type: 'VARCHAR', default_value: NULL}, 'symbol': {name: 'symbol', type: 'VARCHAR', default_value: NULL}, 'qualified_name': {name: 'qualified_name', type: 'VARCHAR', default_value: NULL}, 'kind': {name: 'kind', type: 'VARCHAR', default_value: NULL}, 'package': {name: 'package', type: 'VARCHAR', default_value: NULL}, 'language': {name: 'language', type: 'VARCHAR', default_value: NULL}, 'path': {name: 'path', type: 'VARCHAR', default_value: NULL}, 'start_line': {name: 'start_line', type: 'INTEGER', default_value: NULL}, 'end_line': {name: 'end_line', type: 'INTEGER', default_value: NULL}, 'is_test': {name: 'is_test', type: 'BOOLEAN', default_value: NULL}, 'signature': {name: 'signature', type: 'VARCHAR', default_value: NULL}, 'doc': {name: 'doc', type: 'VARCHAR', default_value: NULL}, 'visibility': {name: 'visibility', type: 'VARCHAR', default_value: NULL}, 'body_hash': {name: 'body_hash', type: 'VARCHAR', default_value: NULL}}, hive_partitioning = false, filename = true)) JOIN (VALUES
    ('web', 'afd2be422f865ca78805', '2024-01-02', NULL::VARCHAR)
) AS listed(repo, build, since, until) USING (repo, build)) WHERE repo = coalesce(getvariable('history_repo'), repo)) WHERE kind IN ('function', 'method', 'constructor') AND NOT is_test
),
churn AS (SELECT node_hash, count(*) FILTER (is_edit) AS changed_days FROM versions GROUP BY ALL)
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
COMMENT ON COLUMN hotspots.changed_days IS 'The built days on which its source text differs from the day before; 0 without history.';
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
       ends_day AND bool_or(kind = 'current') OVER (PARTITION BY repo, marked.day, build) AS is_current, release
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
COMMENT ON COLUMN snapshots.release IS 'The codelake that made the build: its version, then `+` and a hash of the code that decides the rows.';

CREATE OR REPLACE VIEW timings AS
WITH lines AS (
    SELECT split_part(filename, '/', -2) AS repo, unnest(string_split(trim(content, chr(10)), chr(10))) AS line
    FROM read_text('runs/' || coalesce(getvariable('history_repo'), '*') || '/*.json')
),
runs AS (
    SELECT repo, from_json(line, '{
        "build": "VARCHAR", "finished_at": "TIMESTAMP",
        "timings": [{"stage": "VARCHAR", "step": "VARCHAR", "seconds": "DOUBLE"}]
    }') AS run
    FROM lines
)
SELECT repo, run.build, run.finished_at, unnest(run.timings, recursive := true) FROM runs WHERE EXISTS (FROM read_csv('./format', auto_detect = false, header = false, columns = {version: 'VARCHAR'}));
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
  )
  -- A link to a page that a server renders leads to the page's route.
  AND page_hash NOT IN (
      SELECT source_hash FROM edges
      WHERE edge_type = 'consumes_endpoint' AND target_hash IN (SELECT target_hash FROM edges WHERE edge_type = 'navigates_to')
  );
COMMENT ON VIEW unreachable_pages IS 'The pages that no link leads to, other than the home page and the error pages.';
COMMENT ON COLUMN unreachable_pages.repo IS 'The repository''s name in this lake.';
COMMENT ON COLUMN unreachable_pages.url IS 'The page''s URL, with parameters as `{name}`.';
COMMENT ON COLUMN unreachable_pages.path IS 'The file that declares the page''s route.';
COMMENT ON COLUMN unreachable_pages.line IS 'The line of that declaration.';
COMMENT ON COLUMN unreachable_pages.page_hash IS 'The page''s node.';

CREATE OR REPLACE MACRO unread_users() AS TABLE
WITH counted AS (
    SELECT repo, used, language AS unread_language, count(*) AS files FROM (SELECT *, unnest(may_use) AS used FROM unread_sources())
    GROUP BY ALL
)
SELECT nodes.repo, node_id, unread_language, files FROM nodes JOIN counted ON nodes.repo = counted.repo AND used = language
UNION ALL
SELECT nodes.repo, node_id, unread_language, files FROM nodes JOIN counted ON nodes.repo = counted.repo AND used = 'javascript'
WHERE suffix(path, '.js');
COMMENT ON MACRO TABLE unread_users IS 'For each node, the number of files in each language that may use it and are not in the graph.';

CREATE OR REPLACE MACRO is_language_hook(language, name) AS
regexp_full_match(name, '__\w+__|constructor|(operator)?[ -/:-@\[-^|~]+') OR CASE language
    WHEN 'ruby' THEN regexp_full_match(
        name, 'initialize.*|inherited|included|extended|prepended|.*_missing\??|to_(s|str|a|ary|h|hash|i|proc|json|param)|as_json|each|hash|eql\?|inspect|call|coerce'
    )
    WHEN 'typescript' THEN regexp_full_match(name, 'toString|toJSON|valueOf|then|\[Symbol\..*')
    WHEN 'java' THEN name IN ('equals', 'hashCode', 'toString', 'clone', 'finalize', 'readObject', 'writeObject', 'readResolve', 'writeReplace')
    WHEN 'csharp' THEN regexp_full_match(
        name, 'Equals|GetHashCode|ToString|Get(Async)?Enumerator|GetAwaiter|Deconstruct|Dispose(Async)?|~.*|((im|ex)plicit )?operator .*'
    )
    WHEN 'go' THEN regexp_full_match(name, 'String|GoString|Error|Unwrap|ServeHTTP|(Unm|M)arshal\w+|Scan|Value')
    ELSE false
END;
COMMENT ON MACRO is_language_hook IS 'Whether the language or its standard library calls a method of that name by itself, as it does an operator.';

CREATE OR REPLACE VIEW unreferenced_symbols AS
WITH RECURSIVE uses AS MATERIALIZED (
    SELECT source_hash, target_hash FROM edges
    WHERE source_hash <> target_hash AND edge_type IN (
        'calls', 'references', 'accesses_field', 'extends', 'implements', 'type_hint_of', 'throws', 'renders', 'decorates',
        'runs'
    )
),
entered AS (
    SELECT node_hash FROM entry_points
    UNION
    SELECT source_hash AS node_hash FROM edges WHERE edge_type IN ('handles_route', 'implements_rpc', 'subscribes')
    UNION
    SELECT node_hash FROM nodes WHERE name IN ('main', 'Main') OR (language, name) = ('go', 'init')
),
membership AS (SELECT source_hash AS member, target_hash AS holder FROM edges WHERE edge_type = 'member_of'),
in_use AS (
    SELECT target_hash AS node_hash FROM uses
    UNION FROM entered
    UNION SELECT source_hash FROM edges WHERE edge_type IN ('overrides', 'decorates')
    -- A type is in use when code outside it names a member, as a call of its constructor does.
    UNION SELECT inside.holder FROM uses
    JOIN membership AS inside ON inside.member = target_hash
    LEFT JOIN membership AS outside ON outside.member = source_hash
    WHERE outside.holder IS DISTINCT FROM inside.holder AND source_hash <> inside.holder
    UNION SELECT holder FROM membership JOIN entered ON member = node_hash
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
missed AS (SELECT repo, name, count(*) AS possible_uses FROM unresolved GROUP BY ALL),
-- The functions of an object or class that is used as a value, which may be handed to a library.
handed_over AS (
    SELECT target_hash AS node_hash FROM edges WHERE edge_type = 'contains' AND source_hash IN (
        SELECT target_hash FROM edges JOIN nodes ON node_hash = target_hash
        WHERE edge_type = 'references' AND (kind IN ('variable', 'constant', 'object', 'file') OR provenance = 'framework')
    )
),
-- A decorator may register what it decorates, unless it is known to do something else.
decorated AS (
    SELECT target_hash AS node_hash FROM edges JOIN nodes ON node_hash = source_hash
    WHERE edge_type = 'decorates' AND NOT (kind = 'external' AND regexp_matches(
        symbol, '^(builtins|functools|typing|typing_extensions|abc|contextlib|dataclasses|java\.lang|lombok|derive)\b|(Nullable|NonNull|Obsolete\w*)$'
    )) AND language <> 'rust'
    UNION SELECT source_hash FROM unresolved WHERE edge_type = 'decorates'
),
unread AS (SELECT repo, node_id, sum(files)::BIGINT AS unread_files FROM unread_users() GROUP BY ALL)
SELECT repo, symbol, kind, path, start_line AS line, end_line - start_line + 1 AS lines, visibility,
       coalesce(possible_uses, 0) AS possible_uses,
       CASE WHEN possible_uses > 0 THEN 'unresolved_name'
            WHEN reason IS NOT NULL THEN reason
            -- An exported method may satisfy any library's interface without saying so.
            WHEN (language, kind, visibility) = ('go', 'method', 'public') THEN 'library_base'
            WHEN node_hash IN (SELECT source_hash FROM bases) THEN 'subtype'
            WHEN node_hash IN (SELECT target_hash FROM edges WHERE edge_type = 'overrides') THEN 'overridden'
            WHEN node_hash IN (FROM decorated) THEN 'decorated'
            WHEN node_hash IN (FROM handed_over) THEN 'handed_over'
            WHEN unread_files > 0 AND visibility IS DISTINCT FROM 'private' THEN 'unread_files'
            WHEN language NOT IN ('java', 'csharp') AND (repo, name) IN (SELECT (repo, name) FROM used_names) THEN 'namesake'
       END AS doubt,
       node_hash, coalesce(unread_files, 0) AS unread_files
FROM nodes ANTI JOIN in_use USING (node_hash) ANTI JOIN locals USING (node_hash)
LEFT JOIN open_members USING (node_hash) LEFT JOIN missed USING (repo, name) LEFT JOIN unread USING (repo, node_id)
WHERE kind IN ('function', 'method', 'class', 'struct', 'interface', 'trait', 'enum', 'record') AND NOT is_test
  AND NOT is_language_hook(language, name);
COMMENT ON VIEW unreferenced_symbols IS 'Functions, methods and types outside tests that nothing in the lake names: candidates for dead code.';
COMMENT ON COLUMN unreferenced_symbols.repo IS 'The repository''s name in this lake.';
COMMENT ON COLUMN unreferenced_symbols.symbol IS 'The dotted nesting inside its file.';
COMMENT ON COLUMN unreferenced_symbols.kind IS 'Its kind, such as `function`.';
COMMENT ON COLUMN unreferenced_symbols.path IS 'The file that defines it.';
COMMENT ON COLUMN unreferenced_symbols.line IS 'Its first line.';
COMMENT ON COLUMN unreferenced_symbols.lines IS 'Its length in lines.';
COMMENT ON COLUMN unreferenced_symbols.visibility IS 'Who may use it, such as `public` or `private`.';
COMMENT ON COLUMN unreferenced_symbols.possible_uses IS 'Unresolved references of its name; any of them may lead to it.';
COMMENT ON COLUMN unreferenced_symbols.doubt IS 'Why it may run all the same: `unresolved_name`, `library_base`, `reflection`, `subtype`, `overridden`, `decorated`, `handed_over`, `unread_files` or `namesake`.';
COMMENT ON COLUMN unreferenced_symbols.node_hash IS 'Its node.';
COMMENT ON COLUMN unreferenced_symbols.unread_files IS 'Source files that may use it and are not in the graph.';

CREATE OR REPLACE MACRO edge_arcs(repos) AS TABLE
WITH
own_nodes AS NOT MATERIALIZED (FROM nodes WHERE repos IS NULL OR list_contains(repos, repo)),
own_adjacency AS NOT MATERIALIZED (FROM adjacency WHERE repos IS NULL OR list_contains(repos, repo)),
written AS (
    FROM (
        SELECT repo AS source_repo, source_id, repo AS target_repo, target_id, edge_type, confidence, path, line, mark
        FROM own_adjacency
        UNION ALL
        SELECT * EXCLUDE (repo), NULL FROM crossings
    )
    -- A router names each page's component and is part of every page. The page on that line stands for it.
    ANTI JOIN (
        SELECT repo, path AS router, unnest(list(start_line)) AS declared, list(node_id) AS page_ids FROM own_nodes
        WHERE kind = 'page' GROUP BY repo, path HAVING count(*) > 1
    ) ON line = declared AND path = router AND source_repo = repo AND NOT list_contains(page_ids, source_id)
        AND edge_type IN ('references', 'renders', 'calls')
),
-- A server that renders a form does not send it. Only the page that shows the template depends on the form's route.
templates AS MATERIALIZED (SELECT hash(repo, node_id) AS node FROM own_nodes WHERE kind = 'file' AND language IN ('template', 'erb')),
-- For each edge type: whether a change goes from its source to its target, and from which state to which. `dependents` explains them.
rules (edge_type, is_forwards, needs, gives) AS (
    SELECT unnest([
        'calls', 'references', 'accesses_field', 'renders', 'imports', 'consumes_endpoint', 'consumes_rpc', 'subscribes',
        'depends_on', 'reads_env', 'gated_by_flag', 'executes_process'
    ]), false, 2, 1
    UNION ALL SELECT unnest(['handles_route', 'implements_rpc']), true, 2, 1
    UNION ALL SELECT unnest(['decorates', 'publishes']), true, 1, 1
    UNION ALL SELECT unnest(['extends', 'implements']), false, 1, 0
    UNION ALL SELECT unnest(['type_hint_of', 'throws']), false, 0, 1
    UNION ALL VALUES ('runs', false, 1, 1), ('overrides', true, 2, 2), ('overrides', false, 0, 0)
)
SELECT if(is_forwards, hash(source_repo, source_id), hash(target_repo, target_id)) AS used,
       if(is_forwards, target_repo, source_repo) AS repo, if(is_forwards, target_id, source_id) AS node_id,
       edge_type, confidence, path, line,
       CASE WHEN mark = 'direct' THEN 1
            WHEN mark = 'delegated' AND is_forwards THEN 0
            WHEN used IN (FROM templates) AND hash(source_repo, source_id) NOT IN (FROM templates)
                 AND hash(source_repo, source_id) NOT IN (SELECT hash(repo, node_id) FROM own_nodes WHERE kind = 'page') THEN 1
            ELSE needs END AS needs,
       CASE WHEN mark = 'delegated' AND NOT is_forwards THEN 3
            WHEN hash(source_repo, source_id) IN (FROM templates)
            THEN CASE WHEN edge_type = 'consumes_endpoint' THEN 2 WHEN used IN (FROM templates) THEN 0 ELSE gives END
            ELSE gives END AS gives
FROM written JOIN rules USING (edge_type);
COMMENT ON MACRO TABLE edge_arcs IS 'The `dependency_arcs` that edges state.';

CREATE OR REPLACE MACRO member_arcs(repos) AS TABLE
WITH RECURSIVE
own_nodes AS NOT MATERIALIZED (FROM nodes WHERE repos IS NULL OR list_contains(repos, repo)),
own_adjacency AS NOT MATERIALIZED (FROM adjacency WHERE repos IS NULL OR list_contains(repos, repo)),
own_unresolved AS NOT MATERIALIZED (FROM unresolved WHERE repos IS NULL OR list_contains(repos, repo)),
links AS MATERIALIZED (
    SELECT repo, hash(repo, source_id) AS source, hash(repo, target_id) AS target, source_id, edge_type, confidence, path, line, mark
    FROM own_adjacency WHERE edge_type IN (
        'calls', 'references', 'accesses_field', 'renders', 'runs', 'handles_route', 'overrides', 'contains', 'extends',
        'implements', 'type_hint_of', 'decorates'
    )
),
named AS MATERIALIZED (
    SELECT hash(repo, node_id) AS node, repo, node_id, node_hash, name, kind, language, visibility, is_test FROM own_nodes
),
bases AS MATERIALIZED (SELECT source, target FROM links WHERE edge_type IN ('extends', 'implements')),
library_calls AS MATERIALIZED (
    SELECT source, name, language, mark FROM links JOIN named ON node = target WHERE edge_type = 'calls' AND kind = 'external'
),
-- A library may call any member of a type that is built on it, and so may a type that looks members up by name.
open_types (node) AS (
    SELECT source FROM bases JOIN named ON node = target
    WHERE kind = 'external' AND NOT (language = 'python' AND name IN ('ABC', 'Generic', 'Protocol', 'object'))
    UNION SELECT source FROM links JOIN named ON node = source
    WHERE edge_type = 'contains' AND kind IN ('class', 'mixin') AND target IN (
        SELECT source FROM library_calls WHERE name IN ('getattr', 'send', 'public_send') AND language IN ('python', 'ruby')
    )
    UNION SELECT source FROM bases JOIN open_types ON node = target
),
-- How code outside the tests uses each node. A use of a method is also one of its overrides.
in_use (node, edge_type) AS (
    SELECT target, edge_type FROM links ANTI JOIN (SELECT node AS source FROM named WHERE is_test) USING (source)
    WHERE edge_type IN ('calls', 'references', 'accesses_field', 'renders', 'runs') AND source <> target
      AND (mark IS DISTINCT FROM 'direct' OR source NOT IN (SELECT source FROM links WHERE edge_type = 'overrides'))
    UNION SELECT source, edge_type FROM links WHERE edge_type = 'handles_route'
    UNION SELECT source, 'overrides' FROM (FROM links WHERE edge_type = 'overrides') JOIN in_use ON node = target
    WHERE in_use.edge_type <> 'runs'
),
held AS MATERIALIZED (
    SELECT part.*, holder.node AS holder, holder.node_id AS holder_id, links.path, links.line,
           holder.kind NOT IN ('file', 'module', 'function', 'method', 'constructor') AS is_member,
           part.kind = 'constructor' OR (part.language, part.name) IN (
               ('python', '__init__'), ('python', '__new__'), ('ruby', 'initialize')
           ) AS constructs,
           part.node NOT IN (SELECT node FROM in_use) AS is_unused
    FROM links JOIN named AS part ON part.node = target JOIN named AS holder ON holder.node = source
    WHERE edge_type = 'contains'
),
methods AS MATERIALIZED (FROM held WHERE is_member AND kind IN ('method', 'constructor', 'function', 'property')),
to_holders AS (
    -- Whatever constructs a class or a subclass runs its constructor.
    SELECT node, 'constructs' AS edge_type, 0 AS doubt FROM methods WHERE constructs
    UNION ALL
    -- A framework calls the methods of a class that is a component or a route's handler.
    SELECT node, 'runs', 0 FROM methods
    WHERE holder IN (SELECT node FROM in_use WHERE edge_type IN ('renders', 'handles_route'))
    UNION ALL
    -- Most code that uses an object never turns it into text.
    SELECT node, 'runs', if(regexp_full_match(name, '__(str|repr)__|[tT]oString|to_s|inspect|(Go)?String'), 2, 1) FROM methods
    WHERE NOT constructs AND is_language_hook(language, name)
    UNION ALL
    -- It overrides a library's method, as `save` does with `super().save()`.
    SELECT node, 'runs', 1 FROM methods SEMI JOIN (SELECT source AS node, name FROM library_calls WHERE mark = 'direct') USING (node, name)
    WHERE NOT constructs AND holder IN (FROM open_types)
    UNION ALL
    -- Nothing calls it, but a library knows its class or is handed it. An unresolved call of its name is the likelier use.
    SELECT node, 'runs', if((repo, name) IN (SELECT DISTINCT (repo, name) FROM own_unresolved), 2, 1) FROM methods
    WHERE is_unused AND NOT constructs AND NOT is_language_hook(language, name) AND (
        holder IN (FROM open_types) AND (visibility <> 'private' OR language = 'python')
        OR holder IN (SELECT node FROM in_use WHERE edge_type = 'references') AND visibility <> 'private'
    )
    UNION ALL
    -- A function in an object literal that nothing calls is handed on with the literal, however deep it is in it.
    SELECT node, 'runs', if(kind = 'method' AND (repo, name) IN (SELECT DISTINCT (repo, name) FROM own_unresolved), 2, 1) FROM held
    WHERE is_unused AND language = 'typescript' AND (
        kind = 'field' AND node IN (SELECT holder FROM held)
        OR kind = 'method' AND holder IN (SELECT node FROM named WHERE kind IN ('field', 'constant', 'variable', 'file'))
    )
    UNION ALL
    -- A field's initializer runs for each new object.
    SELECT node, 'constructs', 1 FROM held
    WHERE kind = 'field' AND language = 'typescript' AND holder IN (SELECT node FROM named WHERE kind = 'class')
      AND node IN (SELECT source FROM links JOIN named ON node = target WHERE edge_type = 'calls' AND kind <> 'external')
    UNION ALL
    -- A decorator may have registered it when its file was loaded.
    SELECT node, 'runs', 2 FROM held
    WHERE is_unused AND kind = 'function' AND node IN (SELECT target FROM links WHERE edge_type = 'decorates')
      AND node_hash NOT IN (SELECT node_hash FROM entry_points)
),
arcs (used, repo, node_id, edge_type, doubt, path, line, needs, gives) AS (
    SELECT node, repo, holder_id, edge_type, doubt, path, line, 1, 1 FROM to_holders JOIN held USING (node)
    UNION ALL
    -- A construction has its edge to the constructor, and not to the class.
    SELECT holder, repo, node_id, 'constructs', 0, path, line, 1, 1 FROM methods WHERE constructs
    UNION ALL
    -- To change a field is to change its type, which a library may fill, store or send without naming the field.
    SELECT node, repo, holder_id, 'member_of', 1, path, line, 1, 0 FROM held WHERE kind = 'field' AND holder IN (FROM open_types)
    UNION ALL
    -- An alias stands for its type. A type that no code constructs is made by a framework, for whatever declares it.
    SELECT target, links.repo, source_id, edge_type, if(kind = 'type', 0, 1), path, line, 1, 1
    FROM links JOIN named ON node = target
    WHERE edge_type = 'type_hint_of' AND (
        kind = 'type'
        OR kind IN ('class', 'record', 'struct') AND node NOT IN (SELECT target FROM bases)
           AND node NOT IN (SELECT node FROM in_use WHERE edge_type IN ('calls', 'references', 'runs'))
           AND node NOT IN (SELECT holder FROM methods WHERE constructs AND NOT is_unused)
    )
)
SELECT *, if(doubt = 0, 1, 0.5) AS confidence FROM arcs;
COMMENT ON MACRO TABLE member_arcs IS 'The `dependency_arcs` between a type and the members that run although no code names them.';

CREATE OR REPLACE MACRO is_several_words(name) AS regexp_matches(name, '[a-z0-9](_[a-z]|[A-Z])');
COMMENT ON MACRO is_several_words IS 'Whether a name has several words, as `get_user` and `getUser` do.';

CREATE OR REPLACE MACRO name_arcs(repos) AS TABLE
WITH
own_nodes AS NOT MATERIALIZED (FROM nodes WHERE repos IS NULL OR list_contains(repos, repo)),
own_adjacency AS NOT MATERIALIZED (FROM adjacency WHERE repos IS NULL OR list_contains(repos, repo)),
own_unresolved AS NOT MATERIALIZED (FROM unresolved WHERE repos IS NULL OR list_contains(repos, repo)),
missed AS MATERIALIZED (
    SELECT u.repo, node_id, language, split_part(replace(u.name, '::', '.'), '.', -1) AS name, edge_type, reason, candidates,
           u.path, u.line, is_test
    FROM own_unresolved AS u JOIN own_nodes ON node_hash = source_hash
    WHERE edge_type IN ('calls', 'references', 'accesses_field', 'renders', 'consumes_endpoint')
),
-- What a library returns or holds may be the repository's own object, as in `request.user.can_edit()`.
through_library AS (
    SELECT a.repo, source_id AS node_id, language, name, edge_type, a.path, a.line
    FROM own_adjacency AS a JOIN own_nodes ON own_nodes.repo = a.repo AND node_id = target_id
    WHERE edge_type = 'calls' AND kind = 'external' AND regexp_matches(symbol, '\..*(\)|\.[a-z_]\w*)\.\w+$')
    UNION ALL
    SELECT repo, node_id, language, name, edge_type, path, line FROM missed WHERE reason = 'external'
),
protocols AS (
    SELECT repo, node_id FROM own_nodes WHERE kind = 'interface' AND language = 'typescript'
    UNION ALL
    SELECT repo, source_id FROM own_adjacency
    SEMI JOIN (SELECT repo, node_id AS target_id FROM own_nodes WHERE kind = 'external' AND name = 'Protocol') USING (repo, target_id)
    WHERE edge_type IN ('extends', 'implements')
),
askers AS MATERIALIZED (
    SELECT repo, hash(repo, language, name) AS used, node_id, edge_type, path, line, 1 AS gives, 1 AS doubt FROM missed
    WHERE reason IN ('unknown_receiver', 'no_such_member', 'undefined_name') OR len(candidates) = 20
    UNION ALL
    -- A method's name of one word, such as `filter`, is mostly the library's own.
    SELECT repo, hash(repo, language, name), node_id, edge_type, path, line, 1, if(edge_type = 'references' OR is_several_words(name), 1, 2)
    FROM through_library
    UNION ALL
    -- A class may fit an interface without saying so.
    SELECT repo, hash(repo, language, name), node_id, 'overrides', path, start_line, 2, 1 FROM own_nodes SEMI JOIN (
        SELECT repo, target_id AS node_id FROM own_adjacency
        SEMI JOIN (SELECT repo, node_id AS source_id FROM protocols) USING (repo, source_id) WHERE edge_type = 'contains'
    ) USING (repo, node_id)
    WHERE kind = 'method'
    UNION ALL
    -- A test's request with an unknown URL may go to any route.
    SELECT repo, hash(repo, 'route'), node_id, edge_type, path, line, 1, 1 FROM missed
    WHERE edge_type = 'consumes_endpoint' AND reason = 'dynamic_value' AND is_test
),
-- A word such as `get` or `save` that the code also calls on a library's objects.
common AS MATERIALIZED (
    SELECT DISTINCT hash(repo, language, name) AS name_node FROM own_nodes WHERE kind = 'external' AND NOT is_several_words(name)
),
offers AS MATERIALIZED (
    SELECT hash(repo, node_id) AS used, repo, path, if(kind = 'route', hash(repo, 'route'), hash(repo, language, name)) AS name_node,
           -- A member's name is unlikely to mean a plain function or a route's handler.
           kind = 'function' AND symbol = name AND language <> 'typescript'
           OR node_hash IN (SELECT node_hash FROM entry_points WHERE reason = 'route') AS is_unlikely
    FROM own_nodes WHERE kind IN ('function', 'method', 'property', 'route')
),
neighbours AS (
    SELECT a.repo, a.path, own_nodes.path AS known FROM own_adjacency AS a JOIN own_nodes ON own_nodes.repo = a.repo AND node_id = target_id
    WHERE edge_type = 'imports' AND own_nodes.path IS NOT NULL
    UNION SELECT repo, path, path FROM askers
)
-- All definitions of a name lead to one node that stands for the name, which keeps the number of arcs linear.
SELECT used, name_node AS dependent, repo, NULL AS node_id, NULL AS edge_type, NULL AS path, NULL AS line, 1 AS gives,
       if(is_unlikely OR name_node IN (FROM common), 2, 1) AS doubt
FROM offers WHERE name_node IN (SELECT used FROM askers)
UNION ALL
-- A common word is likely to mean a method only in the files that import the method's.
SELECT offers.used, hash(repo, node_id), repo, node_id, edge_type, near.path, line, gives, doubt
FROM (FROM askers JOIN neighbours USING (repo, path) WHERE used IN (FROM common) AND doubt = 1) AS near
JOIN (SELECT * EXCLUDE (repo) FROM offers WHERE NOT is_unlikely) AS offers ON name_node = near.used AND offers.path = known
UNION ALL
SELECT used, hash(repo, node_id), repo, node_id, edge_type, path, line, gives, doubt FROM askers
WHERE used IN (SELECT name_node FROM offers)
UNION ALL
SELECT hash(own_nodes.repo, own_nodes.node_id), hash(tie.repo, tie.node_id), tie.repo, tie.node_id, edge_type, tie.path, tie.line, 1, 1
FROM (SELECT *, unnest(candidates) AS candidate FROM missed) AS tie
JOIN own_nodes ON own_nodes.repo = tie.repo AND candidate = own_nodes.path || '::' || if(kind = 'file', '', symbol);
COMMENT ON MACRO TABLE name_arcs IS 'The `dependency_arcs` from a definition to the unresolved references that may mean it.';

CREATE OR REPLACE MACRO dependency_arcs(repos := NULL::VARCHAR[]) AS TABLE
SELECT *, hash(repo, node_id) AS dependent, 0 AS doubt FROM edge_arcs(repos)
UNION ALL BY NAME
SELECT *, hash(repo, node_id) AS dependent FROM member_arcs(repos)
UNION ALL BY NAME
SELECT *, 0.5 AS confidence, 1 AS needs FROM name_arcs(repos);
COMMENT ON MACRO TABLE dependency_arcs IS 'Each step that a change can take in some repositories or in all, from `used` to `dependent`, which are hashes of a repo and a node_id. Its `doubt` is 0 for an edge, 1 for a step that is possible, and 2 for one that is unlikely.';

CREATE OR REPLACE VIEW untested_symbols AS
WITH RECURSIVE links AS MATERIALIZED (
    SELECT hash(repo, source_id) AS source, hash(repo, target_id) AS target, edge_type FROM adjacency
    WHERE edge_type IN ('extends', 'implements', 'member_of', 'contains', 'decorates', 'publishes', 'subscribes')
),
on_a_library (holder) AS (
    SELECT hash(repo, node_id) FROM nodes WHERE kind = 'external'
    UNION
    SELECT source FROM links JOIN on_a_library ON holder = target WHERE edge_type IN ('extends', 'implements')
),
steps AS MATERIALIZED (
    SELECT dependent AS here, used AS there, doubt = 0 AND gives < 3 AND edge_type IN (
        'calls', 'renders', 'references', 'accesses_field', 'runs', 'consumes_endpoint', 'consumes_rpc', 'overrides',
        'handles_route', 'implements_rpc', 'decorates'
    ) AS is_sure
    FROM dependency_arcs() WHERE needs > 0 AND edge_type IS DISTINCT FROM 'subscribes'
    -- A decorator may register what it decorates, and a message may be received.
    UNION SELECT source, target, false FROM links WHERE edge_type IN ('decorates', 'publishes')
    -- To run a definition, its type and its file must be loaded.
    UNION SELECT target, source, false FROM links WHERE edge_type IN ('contains', 'subscribes')
    -- Python also loads each package above a module.
    UNION SELECT hash(m.repo, m.node_id), hash(p.repo, p.node_id), false
    FROM (FROM nodes WHERE kind = 'file' AND language = 'python') AS m
    JOIN (FROM nodes WHERE kind = 'file' AND name = '__init__.py') AS p
      ON m.repo = p.repo AND p.path = regexp_replace(m.path, '[^/]+(/__init__\.py)?$', '__init__.py')
    -- A library may call any member of a type that is built on it.
    UNION SELECT target, source, false FROM links WHERE edge_type = 'member_of' AND target IN (FROM on_a_library)
),
reached (node, is_sure) AS (
    SELECT hash(repo, node_id), true FROM nodes WHERE is_test
    UNION
    -- A framework may run these whenever it starts. The others wait for a request, a command line or a message.
    SELECT hash(repo, node_id), false FROM entry_points JOIN nodes USING (repo, node_hash)
    WHERE reason NOT IN ('route', 'command', 'task', 'script', 'page', 'job', 'gateway', 'resolver')
    UNION
    SELECT there, reached.is_sure AND steps.is_sure FROM reached JOIN steps ON here = node
),
best AS (SELECT node, bool_or(is_sure) AS is_sure FROM reached GROUP BY ALL),
unread AS (SELECT repo, node_id, sum(files)::BIGINT AS unread_files FROM unread_users() GROUP BY ALL)
SELECT repo, symbol, kind, path, start_line AS line, end_line - start_line + 1 AS lines, visibility,
       is_sure IS NOT NULL OR unread_files IS NOT NULL AS may_be_reached, node_hash, coalesce(unread_files, 0) AS unread_files,
       is_sure IS NOT NULL AS has_possible_chain
FROM nodes LEFT JOIN best ON node = hash(repo, node_id) LEFT JOIN unread USING (repo, node_id)
WHERE kind IN ('function', 'method', 'constructor') AND is_sure IS NOT TRUE;
COMMENT ON VIEW untested_symbols IS 'Functions and methods that no chain of edges leads to from test code. It is not measured coverage.';
COMMENT ON COLUMN untested_symbols.repo IS 'The repository''s name in this lake.';
COMMENT ON COLUMN untested_symbols.symbol IS 'The dotted nesting inside its file.';
COMMENT ON COLUMN untested_symbols.kind IS 'Its kind, such as `function`.';
COMMENT ON COLUMN untested_symbols.path IS 'The file that defines it.';
COMMENT ON COLUMN untested_symbols.line IS 'Its first line.';
COMMENT ON COLUMN untested_symbols.lines IS 'Its length in lines.';
COMMENT ON COLUMN untested_symbols.visibility IS 'Who may use it, such as `public` or `private`.';
COMMENT ON COLUMN untested_symbols.may_be_reached IS 'Whether a chain might, through an unresolved name, an unread file, a decorator, an import, the language or a library.';
COMMENT ON COLUMN untested_symbols.node_hash IS 'Its node.';
COMMENT ON COLUMN untested_symbols.unread_files IS 'Source files that may use it and are not in the graph.';
COMMENT ON COLUMN untested_symbols.has_possible_chain IS 'As `may_be_reached`, but for the unread files.';

CREATE OR REPLACE MACRO builds_at(as_of) AS TABLE
SELECT repo, arg_max(build, day) AS build
FROM refs
WHERE kind = 'day' AND day <= as_of::DATE
GROUP BY repo;
COMMENT ON MACRO TABLE builds_at IS 'Each repository''s build of the latest day that is not after a day.';

CREATE OR REPLACE MACRO walk(seeds, followed, forwards, max_depth, min_confidence) AS TABLE
WITH RECURSIVE starts AS MATERIALIZED (
    SELECT DISTINCT seed.repo::VARCHAR AS repo, seed.node_id::INTEGER AS node_id FROM (SELECT unnest(seeds) AS seed)
),
-- Read once: within a recursion, no filter is pushed into a scan.
arcs (near_repo, near_id, far_repo, far_id) AS MATERIALIZED (
    SELECT if(forwards, source_repo, target_repo), if(forwards, source_id, target_id),
           if(forwards, target_repo, source_repo), if(forwards, target_id, source_id), confidence, path, line
    FROM (
        SELECT repo AS source_repo, source_id, repo AS target_repo, target_id, edge_type, confidence, path, line
        FROM adjacency
        -- One step backwards needs only the rows of the seeds, and the table is sorted by target.
        WHERE max_depth > 1 OR forwards OR target_id IN (SELECT node_id FROM starts)
        UNION ALL
        SELECT * EXCLUDE (repo) FROM crossings
    )
    WHERE edge_type = followed AND confidence >= min_confidence
),
reached(repo, node_id, is_seed, depth, step) USING KEY (repo, node_id, is_seed) AS (
    SELECT repo, node_id, true, 0, NULL::STRUCT(doubt DOUBLE, via_repo VARCHAR, via_id INTEGER, path VARCHAR, line INTEGER)
    FROM starts
    -- DuckDB 1.4 refuses UNION ALL here. No key comes twice, so the two mean the same.
    UNION
    SELECT far_repo, far_id, false, min(depth) + 1,
           min({doubt: -confidence, via_repo: near_repo, via_id: near_id, path: path, line: line})
    -- A plain join would hash all the arcs; `IN` hashes only the frontier.
    FROM (FROM arcs WHERE near_id IN (SELECT node_id FROM reached WHERE depth < max_depth))
    JOIN reached AS front ON near_id = front.node_id AND near_repo = front.repo
    ANTI JOIN recurring.reached AS seen ON far_id = seen.node_id AND far_repo = seen.repo AND NOT seen.is_seed
    GROUP BY far_repo, far_id
)
SELECT repo, node_id, depth, step.via_repo, step.via_id, if(is_seed, NULL, followed) AS edge_type, -step.doubt AS confidence,
       step.path || ':' || step.line AS site
FROM reached;
COMMENT ON MACRO TABLE walk IS 'Breadth first from a list of {repo, node_id}, along or against the edges of one type. Each seed comes at depth 0, and each node that a step leads to comes once, with its surest last step.';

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
    FROM walk(seeds, 'calls', outwards, max_depth, min_confidence)
    ANTI JOIN (SELECT repo, external_id AS node_id FROM (SELECT repo, "edge_hash", "edge_type", "external_hash", "external_id", "link_hash" FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'tables/linked_edges/repo=web/build=5fc15c94dfc0a7c95965/data.parquet'
], schema = MAP {'edge_hash': {name: 'edge_hash', type: 'VARCHAR', default_value: NULL}, 'edge_type': {name: 'edge_type', type: 'VARCHAR', default_value: NULL}, 'external_hash': {name: 'external_hash', type: 'VARCHAR', default_value: NULL}, 'external_id': {name: 'external_id', type: 'INTEGER', default_value: NULL}, 'link_hash': {name: 'link_hash', type: 'VARCHAR', default_value: NULL}}, hive_partitioning = false, filename = true))) WHERE edge_type = 'calls') USING (repo, node_id)
)
FROM with_names('walked') WHERE depth > 0;
COMMENT ON MACRO TABLE call_walk IS 'What a list of {repo, node_id} calls if `outwards`, or else what calls it.';

CREATE OR REPLACE MACRO dotted_name(written) AS
trim(regexp_replace(
    regexp_replace(
        regexp_replace(written, '([\w>?!])\([^()]*\)$', '\1'),
        '<(?:[^<>]|<[^<>]*>)*>|\[[^\[\]]*\]|[(*)]', '', 'g'
    ),
    '(?:\.prototype|\.self)?\.(#?)|[:/]+\.?|#', '.\1', 'g'
), '.');
COMMENT ON MACRO dotted_name IS 'A name with dots for all separators, and without parameters or type arguments: `Shop::Cart#add(int)` gives `Shop.Cart.add`.';

CREATE OR REPLACE MACRO symbols_spelt(wanted) AS TABLE
WITH asked AS (
    SELECT regexp_extract(wanted, '^(.*?\.\w+)::', 1) AS place,
           -- Rust's `<Cart as Store>::add` is the symbol `Cart.add[Store]`, and a pytest id may end in its parameters.
           regexp_extract(wanted, '^<.* as (?:.*::)?(\w+).*>::', 1) AS trait,
           dotted_name(regexp_replace(
               regexp_replace(wanted, '^<(.*) as .*>::', '\1::'), '^.*?\.\w+::([^\[]*).*|^(?:crate::|(?:self::|super::)+)', '\1'
           )) AS dotted,
           regexp_replace(regexp_extract(wanted, '\([^()]+\)$'), '<(?:[^<>]|<[^<>]*>)*>|(?:\w+\.)+\b|\s', '', 'g') AS parameters,
           regexp_matches(wanted, '#|\.prototype\.') AS means_instance
),
namesakes AS (
    SELECT repo, node_id, symbol, kind, path, start_line, is_test, language, qualified_name, asked.*
    FROM nodes, asked WHERE name = regexp_extract(dotted_name(regexp_replace(wanted, '\[.*\]$', '')), '[^.]*$') AND node_id IS NOT NULL
    UNION ALL
    SELECT repo, node_id, symbol, kind, path, start_line, is_test, language, qualified_name, asked.*
    FROM nodes, asked WHERE contains(wanted, '::') AND language = 'rust' AND kind = 'file' AND place = ''
),
-- A Go package need not have the name of its folder, nor of the version at the end of its import path.
go_packages AS (
    SELECT repo, path, regexp_extract(signature, '^package (\S+)', 1) AS package FROM nodes
    WHERE regexp_matches(wanted, '^\(?\*?[a-z_]\w*\.[^.]+(\.[^.]+)?$') AND language = 'go' AND kind = 'file'
),
found AS (
    SELECT *, '.' || dotted_name(qualified_name) AS whole, regexp_matches(symbol, '\.self\.[^.]*$|\[static\]$') AS is_static,
           regexp_extract(symbol, '\([^()]*\)$') AS overload
    FROM namesakes LEFT JOIN go_packages USING (repo, path)
)
SELECT repo, node_id, symbol, kind, path, start_line AS line,
       CASE WHEN kind = 'external' THEN 6 WHEN is_test THEN 4 ELSE 2 END - (is_static OR overload = '()' AND ends_with(wanted, '()'))::INTEGER AS fit
FROM found
WHERE CASE WHEN place <> '' THEN ends_with('/' || repo || '/' || path, '/' || place) AND dotted_name(symbol) = dotted
           WHEN starts_with(wanted, 'crate::') THEN language = 'rust' AND regexp_replace(whole, '^\.[^.]*\.', '') = dotted
           ELSE ends_with(whole, '.' || dotted) OR package || '.' || symbol = dotted
                OR language = 'go' AND ends_with(regexp_replace(whole, '\.v\d+\.', '.'), '.' || dotted) END
  AND NOT (is_static AND means_instance)
  AND (parameters = '' OR overload IN ('', parameters))
  AND (trait = '' OR contains(symbol, '[' || trait) OR NOT ends_with(symbol, ']'));
COMMENT ON MACRO TABLE symbols_spelt IS 'The nodes that a name may mean as its language writes it, such as `Cart#add` or `(*Cart).Add`. A lower `fit` is better.';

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
    UNION ALL
    SELECT * REPLACE (fit + 5 AS fit) FROM symbols_spelt(wanted) WHERE regexp_matches(wanted, '[.:#(]')
)
SELECT * EXCLUDE (fit) FROM found QUALIFY fit = min(fit) OVER ();
COMMENT ON MACRO TABLE symbols_named IS 'The nodes that a name, symbol, qualified name, `path::symbol` or hash means, or else a name as its language writes it.';

CREATE OR REPLACE MACRO seeds_named(wanted) AS
(SELECT list({repo: repo, node_id: node_id}) FROM symbols_named(wanted));
COMMENT ON MACRO seeds_named IS 'The nodes that a name means, as the list that `walk` starts from.';

CREATE OR REPLACE MACRO callees(wanted, max_depth := 1, min_confidence := 0) AS TABLE
FROM call_walk(seeds_named(wanted), true, max_depth, min_confidence);
COMMENT ON MACRO TABLE callees IS 'What the nodes of a name call, each at its least depth, with the site of the call.';

CREATE OR REPLACE MACRO callers(wanted, max_depth := 1, min_confidence := 0) AS TABLE
FROM call_walk(seeds_named(wanted), false, max_depth, min_confidence);
COMMENT ON MACRO TABLE callers IS 'What calls the nodes of a name, each at its least depth, with the site of the call.';

CREATE OR REPLACE MACRO is_question_stem(term) AS term IN (
    'what', 'which', 'who', 'when', 'where', 'whi', 'how', 'do', 'doe', 'did', 'can', 'could', 'should', 'would',
    'must', 'has', 'have', 'had', 'been', 'there', 'ani', 'anyon', 'i', 'we', 'you', 'my', 'our', 'about', 'for', 'from'
);
COMMENT ON MACRO is_question_stem IS 'Whether a stem only serves to phrase a question, as those of `how` and `does` do.';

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

CREATE OR REPLACE MACRO query_stems(text) AS TABLE
-- Words that phrase a task are rare in code, so BM25 would give them too much weight.
SELECT repo, term, max(weight) * CASE WHEN is_question_stem(term) THEN 0.1 WHEN term IN (
    'add', 'fix', 'bug', 'implement', 'trace', 'support', 'new', 'use', 'make', 'instead', 'through', 'includ', 'so', 'not',
    'all', 'if', 'but', 'then', 'also'
) THEN 0.3 ELSE 1 END AS weight
FROM (
    SELECT repo, arg_min(term, distance) AS term, weight
    FROM query_forms(text) JOIN terms USING (word)
    GROUP BY repo, asked, weight
)
GROUP BY repo, term;
COMMENT ON MACRO TABLE query_stems IS 'The stems of a query that each repository''s index has, with their weights.';

CREATE OR REPLACE MACRO quoted_phrases(text) AS
regexp_extract_all(translate(text::VARCHAR, chr(8220) || chr(8221), '""'), '"([^"]{0,500})"', 1);
COMMENT ON MACRO quoted_phrases IS 'The phrases that a query has in double quotes, straight or curly.';

CREATE OR REPLACE MACRO phrase_pattern(phrase) AS
-- `user bob not found` must match the stored `user *** not found`. So each chunk is first put in `<>`, which lets the mask
-- stand for it, and then the first and last plain words are taken out again. `~` stands for punctuation.
('<' || (phrase::VARCHAR).regexp_replace('[[:punct:]\x{2010}-\x{2027}\x{3001}\x{3002}\x{ff01}-\x{ff0f}]+', '~', 'g')
              .regexp_extract_all('~?[^\s~]+(?:~[^\s~]+)*').list_aggregate('string_agg', '> <') || '>')
.regexp_replace('<([^~\d>]+)>', '\1')
.regexp_replace('^(.*)<([^~\d>]+)>', '\1\2')
.regexp_replace('^<(\S+)>((?: <\S+>)*)$', '\1\2')
.replace('<', '(?:').replace('>', '|\*)')
.regexp_replace('[~ ]', '[\\s!-/:-@[-`{}~\\x{2010}-\\x{2027}\\x{3001}\\x{3002}\\x{ff01}-\\x{ff0f}]*', 'g');
COMMENT ON MACRO phrase_pattern IS 'A regular expression for a phrase''s words in their order, whatever punctuation parts them.';

CREATE OR REPLACE MACRO has_phrase(passage, phrase) AS
regexp_matches(passage, '(?i)(?:^|[^a-z])' || phrase_pattern(phrase) || '(?:$|[^a-z])');
COMMENT ON MACRO has_phrase IS 'Whether a text holds a phrase, in any letter case. It is null for a phrase without words.';

CREATE OR REPLACE MACRO phrase_matches(text) AS TABLE
WITH passages AS (
    SELECT repo, node_id, concat_ws(' | ', symbol, signature, doc, comments, messages, replace(names, ' ', '|')) AS passage
    FROM nodes LEFT JOIN bodies USING (repo, node_id) WHERE kind <> 'external' AND len(quoted_phrases(text)) > 0
),
-- DuckDB compiles a pattern again for each row unless it is a constant, so the phrases are not looped over.
tested AS (
    SELECT repo, node_id, passage, [
        has_phrase(passage, quoted_phrases(text)[1]), has_phrase(passage, quoted_phrases(text)[2]),
        has_phrase(passage, quoted_phrases(text)[3])
    ] AS holds
    FROM passages
)
-- A match that needs no placeholder is worth more.
SELECT repo, node_id, NOT list_contains(holds, false) AS has_all,
       if(contains(lower(passage), lower(trim(quoted_phrases(text)[1], ' .!?'))), 10, 4) AS worth
FROM tested WHERE list_contains(holds, true)
UNION ALL
-- A shell takes the quotes away. So a query without any may be a message too, or four words or more of one.
SELECT repo, node_id, true, if(contains(lower(messages), lower(trim(text::VARCHAR, ' .!?'))), 10, 4) FROM bodies
WHERE len(quoted_phrases(text)) = 0 AND contains(trim(text::VARCHAR), ' ') AND length(text::VARCHAR) <= 500 AND regexp_matches(
    messages,
    replace(
        if(len(regexp_extract_all(text::VARCHAR, '\S+')) < 4, '(?i)(?:^|\|)[ *]*%[ *]*(?:$|\|)', '(?i)(?:^|[^a-z])%(?:$|[^a-z])'),
        '%', phrase_pattern(text)
    )
);
COMMENT ON MACRO TABLE phrase_matches IS 'The nodes that hold one of a query''s first three quoted phrases, or a message that is the query.';

CREATE OR REPLACE MACRO is_type_kind(kind) AS
kind IN ('class', 'struct', 'enum', 'record', 'interface', 'trait', 'mixin', 'named_type');
COMMENT ON MACRO is_type_kind IS 'Whether nodes of a kind are types that have members.';

CREATE OR REPLACE MACRO context(task, max_rows := 20) AS TABLE
WITH RECURSIVE usable AS MATERIALIZED (
    SELECT repo, node_id, name, symbol, path, kind, visibility, end_line - start_line + 1 AS lines
    FROM nodes WHERE NOT is_test AND path IS NOT NULL AND node_id IS NOT NULL
),
-- The repository's name in a task rarely means a definition of that name.
stems AS MATERIALIZED (
    SELECT repo, term, weight * if(word IS NULL, 1, 0.1) AS weight
    FROM query_stems(task) LEFT JOIN (FROM terms WHERE word = lower(repo)) USING (repo, term)
),
-- Each definition's BM25, and how much of its name the task spells out. Sums of decimals depend on no order.
texts AS MATERIALIZED (
    SELECT repo, node_id, bm25 / max(bm25) OVER () AS text_score, spelt, bm25 * (1 + spelt) / max(bm25 * (1 + spelt)) OVER () AS seed
    FROM (
        SELECT repo, node_id, sum((score * weight)::DECIMAL(12, 5))::DOUBLE AS bm25,
               least(1, sum(if(weight > 0.1, name_share, 0)::DECIMAL(6, 5)))::DOUBLE AS spelt
        FROM postings JOIN stems USING (repo, term) SEMI JOIN usable USING (repo, node_id) GROUP BY ALL HAVING bm25 > 0
    )
),
file_texts AS (
    SELECT repo, path, in_text / nullif(max(in_text) OVER (), 0) AS file_score, in_path / nullif(max(in_path) OVER (), 0) AS path_score
    FROM (
        SELECT repo, path, sum((text_score * weight)::DECIMAL(12, 5)) AS in_text, sum((path_score * weight)::DECIMAL(12, 5)) AS in_path
        FROM file_postings JOIN stems USING (repo, term) GROUP BY ALL
    )
),
-- A task is rarely about supporting code, such as an example or a migration, or about a file that is not a program.
-- Only a program's nodes have a visibility.
files AS (
    SELECT repo, path, greatest(max(lines), 1) AS file_lines,
           regexp_matches(path, '(?i)(^|/)((example|sample|benchmark|migration|doc|mock|fixture)s?|migrate|e2e|vendor|generated)/')
           OR count(visibility) = 0 AS is_aside
    FROM usable GROUP BY repo, path
),
-- What the task cites word for word: a phrase, an identifier of several words, or nothing but a name.
cited AS MATERIALIZED (
    SELECT repo, node_id, max(bonus) AS bonus
    FROM (
        SELECT repo, node_id, worth / sqrt(count(*) OVER (PARTITION BY worth)) AS bonus
        FROM phrase_matches(task) SEMI JOIN usable USING (repo, node_id)
        UNION ALL
        SELECT repo, node_id, if(trim(task::VARCHAR) IN (name, symbol), 6, 1) / sqrt(count(*) OVER (PARTITION BY name)) FROM usable
        WHERE trim(task::VARCHAR) IN (name, symbol)
           OR list_contains(list_filter(regexp_extract_all(task::VARCHAR, '\w+'), lambda word: is_several_words(word)), name)
    )
    GROUP BY ALL
),
links AS MATERIALIZED (
    SELECT a.repo, source_id, target_id, edge_type, if(edge_type = 'contains' AND is_type_kind(s.kind), 0.5, weight) AS share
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
-- Three steps of a walk from the best matches. Weights are integers, so sums do not depend on their order.
walk(repo, node_id, step, mass) AS (
    (SELECT repo, node_id, 0, (1e12 * seed ** 4)::BIGINT FROM texts ORDER BY seed DESC, repo, node_id LIMIT 100)
    UNION ALL
    SELECT w.repo, there, step + 1, sum((0.8 * chance * mass)::BIGINT)::BIGINT
    FROM walk w JOIN steps ON steps.repo = w.repo AND here = node_id WHERE step < 3 GROUP BY w.repo, there, step
),
reached AS (SELECT repo, node_id, sum(mass) / nullif(max(sum(mass)) OVER (), 0) AS walked FROM walk WHERE step > 0 GROUP BY repo, node_id),
users AS (
    SELECT l.repo, target_id AS node_id, max(seed) FILTER (edge_type = 'calls' AND source_id <> target_id) AS caller_score,
           count(*) FILTER (edge_type <> 'calls') AS heirs
    FROM links l LEFT JOIN texts t ON t.repo = l.repo AND node_id = source_id
    WHERE edge_type IN ('calls', 'extends', 'implements', 'overrides') GROUP BY ALL
),
overriding AS (SELECT DISTINCT repo, source_id AS node_id, true AS overrides FROM links WHERE edge_type = 'overrides'),
-- The scores are log odds. A build of release 0.1.0 has no scores of files, so its best definition speaks for each.
scored AS (
    SELECT repo, node_id, path, kind, symbol, bonus,
           coalesce(file_score, max(text_score) OVER (PARTITION BY repo, path), 0) AS in_file,
           4 * in_file + 2 * coalesce(path_score, 0) + 0.6 * ln(file_lines) - 3 * is_aside::INTEGER AS file_odds,
           2 * coalesce(text_score, 0) + 0.75 * coalesce(spelt, 0)
           + 2.3 * in_file + 0.6 * coalesce(path_score, 0) - 1.5 * is_aside::INTEGER
           + 0.5 * ln(0.003 + coalesce(walked, 0)) + 0.7 * coalesce(caller_score, 0)
           + 0.6 * ln(1 + coalesce(heirs, 0)) - if(overrides, 0.8, 0) - if(visibility <> 'public', 0.6, 0)
           + CASE WHEN is_type_kind(kind) THEN 2 WHEN kind IN ('function', 'method') THEN 1 + 0.35 * ln(least(lines, 60)) ELSE 0 END
           AS own_odds
    FROM texts FULL JOIN reached USING (repo, node_id) FULL JOIN cited USING (repo, node_id) JOIN usable USING (repo, node_id)
    JOIN files USING (repo, path) LEFT JOIN file_texts USING (repo, path)
    LEFT JOIN users USING (repo, node_id) LEFT JOIN overriding USING (repo, node_id)
),
-- A few words say more about the file than about the definition, so the shorter the task, the more the file counts.
ranked AS MATERIALIZED (
    SELECT repo, node_id, round(own_odds + coalesce(bonus, 0) + (file_odds - max(own_odds) OVER in_path)
           * least(0.9, (6 / greatest(1, len(regexp_extract_all(task::VARCHAR, '\S+')))) ** 2), 6) AS odds
    FROM scored
    WINDOW in_path AS (PARTITION BY repo, path)
    -- Overloads share a row, and a file has one only where none of its definitions can stand for it.
    QUALIFY row_number() OVER (PARTITION BY repo, path, regexp_replace(symbol, '[(<].*', '') ORDER BY own_odds + coalesce(bonus, 0) DESC, node_id) = 1
        AND (kind <> 'file' OR bonus IS NOT NULL OR own_odds = max(own_odds) OVER in_path)
    ORDER BY odds DESC, repo, node_id
    LIMIT max_rows
)
SELECT repo, symbol, kind, path, start_line AS line, round(exp((odds - max(odds) OVER ()) / 2), 4) AS score, signature, node_hash
FROM ranked JOIN nodes USING (repo, node_id)
ORDER BY odds DESC, repo, node_id;
COMMENT ON MACRO TABLE context IS 'The definitions that a task in plain words needs, by their words, their files'' words and the graph. Tests stay out.';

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

CREATE OR REPLACE MACRO dependents(seeds, max_depth, min_confidence, max_doubt := 1, first_state := 0, repos := NULL::VARCHAR[]) AS TABLE
-- A node is reached in one of four states. An arc starts only from the states up to its `needs`, and one that `gives` 0 keeps the state.
--   0  changed: a seed, or a subtype or override of one. This alone concerns code that only names it as a type.
--   1  reached: it runs what changed.
--   2  indirect: it does not run what changed itself. It is an overridden method, which a direct call such as `super().save()`
--      runs without the override, or a template with a form.
--   3  delegated: it is listed, and the change goes on from the variable or route that it declares. Going on from it is unlikely.
WITH RECURSIVE arcs AS MATERIALIZED (
    FROM dependency_arcs(repos := repos) WHERE confidence >= min_confidence AND doubt <= max_doubt
),
reached(node, state, doubt, depth, repo, node_id, step) USING KEY (node, state, doubt) AS (
    SELECT DISTINCT hash(seed.repo::VARCHAR, seed.node_id::INTEGER), first_state::INTEGER, 0, 0, seed.repo::VARCHAR,
           seed.node_id::INTEGER,
           NULL::STRUCT(rank DOUBLE, via_repo VARCHAR, via_id INTEGER, edge_type VARCHAR, path VARCHAR, line INTEGER)
    FROM (SELECT unnest(seeds) AS seed)
    -- DuckDB 1.4 refuses UNION ALL here. No key comes twice, so the two mean the same.
    UNION
    SELECT next.node, next.state, next.doubt, min(next.depth), any_value(next.repo), any_value(next.node_id), min(next.step)
    FROM (
        -- A node without an id stands for a name. It adds no depth, and passes on where it was reached from.
        SELECT dependent AS node, if(gives = 0, if(state = 3, 1, state), gives) AS state, greatest(front.doubt, arc.doubt, if(state = 3, 2, 0)) AS doubt,
               depth + (arc.node_id IS NOT NULL)::INTEGER AS depth, arc.repo, arc.node_id, {
                   rank: -confidence, via_repo: if(front.node_id IS NULL, step.via_repo, front.repo),
                   via_id: coalesce(front.node_id, step.via_id), edge_type: edge_type, path: path, line: line
               } AS step
        -- A plain join would hash all the arcs; `IN` hashes only the frontier.
        FROM (FROM arcs WHERE used IN (SELECT node FROM reached WHERE depth < max_depth)) AS arc
        JOIN reached AS front ON used = front.node
        WHERE (state <= needs OR state = 3 AND needs > 0 AND max_doubt = 2) AND depth < max_depth
    ) AS next
    ANTI JOIN recurring.reached AS seen ON seen.node = next.node AND seen.state <= next.state AND seen.doubt <= next.doubt
    GROUP BY next.node, next.state, next.doubt
)
SELECT repo, node_id, depth, step.via_repo, step.via_id, step.edge_type, -step.rank AS confidence,
       step.path || ':' || step.line AS site, doubt > 0 AS possible, bool_and(state = 2) OVER (PARTITION BY node) AS is_indirect
FROM reached WHERE node_id IS NOT NULL
QUALIFY row_number() OVER (PARTITION BY node ORDER BY doubt, depth, state) = 1;
COMMENT ON MACRO TABLE dependents IS 'Breadth first from a list of {repo, node_id} to all that depends on them. Each node comes once: by edges alone if it can, and then at its least depth.';

CREATE OR REPLACE MACRO document_scores(query) AS TABLE
WITH spellings AS (SELECT word, term, 0 AS detour FROM document_terms UNION SELECT term, term, 1 FROM document_terms),
stems AS (
    -- Question words are rare in documents, so BM25 would give them too much weight.
    SELECT term, max(weight) * if(is_question_stem(term), 0.1, 1) AS weight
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
SELECT * EXCLUDE (valid_from, valid_to)
FROM (FROM (SELECT repo, "edge_hash", "source_hash", "target_hash", "edge_type", "provenance", "confidence", "path", "line", valid_from, valid_to FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'past/edges/repo=api/b8e80b879a74c23d2007a8581db152f1a6a08f964e419e76adb9290196386b2a.parquet'
], schema = MAP {'edge_hash': {name: 'edge_hash', type: 'VARCHAR', default_value: NULL}, 'source_hash': {name: 'source_hash', type: 'VARCHAR', default_value: NULL}, 'target_hash': {name: 'target_hash', type: 'VARCHAR', default_value: NULL}, 'edge_type': {name: 'edge_type', type: 'VARCHAR', default_value: NULL}, 'provenance': {name: 'provenance', type: 'VARCHAR', default_value: NULL}, 'confidence': {name: 'confidence', type: 'DOUBLE', default_value: NULL}, 'path': {name: 'path', type: 'VARCHAR', default_value: NULL}, 'line': {name: 'line', type: 'INTEGER', default_value: NULL}, 'valid_from': {name: 'valid_from', type: 'DATE', default_value: NULL}, 'valid_to': {name: 'valid_to', type: 'DATE', default_value: NULL}}, hive_partitioning = false, filename = true)) WHERE valid_from IS NOT NULL
UNION ALL SELECT repo, "edge_hash", "source_hash", "target_hash", "edge_type", "provenance", "confidence", "path", "line", since::DATE AS valid_from, until::DATE AS valid_to FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'tables/edges/repo=web/build=afd2be422f865ca78805/data.parquet'
], schema = MAP {'edge_hash': {name: 'edge_hash', type: 'VARCHAR', default_value: NULL}, 'source_hash': {name: 'source_hash', type: 'VARCHAR', default_value: NULL}, 'target_hash': {name: 'target_hash', type: 'VARCHAR', default_value: NULL}, 'edge_type': {name: 'edge_type', type: 'VARCHAR', default_value: NULL}, 'provenance': {name: 'provenance', type: 'VARCHAR', default_value: NULL}, 'confidence': {name: 'confidence', type: 'DOUBLE', default_value: NULL}, 'path': {name: 'path', type: 'VARCHAR', default_value: NULL}, 'line': {name: 'line', type: 'INTEGER', default_value: NULL}}, hive_partitioning = false, filename = true)) JOIN (VALUES
    ('web', 'afd2be422f865ca78805', '2024-01-02', NULL::VARCHAR)
) AS listed(repo, build, since, until) USING (repo, build)) WHERE repo = coalesce(getvariable('history_repo'), repo))
WHERE valid_from <= as_of::DATE AND (valid_to IS NULL OR valid_to > as_of::DATE);
COMMENT ON MACRO TABLE edges_at IS 'The edges of each repository''s own build as of a day.';

CREATE OR REPLACE MACRO flow(project_name, view_name, max_depth := NULL) AS TABLE
SELECT * EXCLUDE (project, view) FROM flows
WHERE project = project_name AND view = view_name AND depth <= coalesce(max_depth, depth)
ORDER BY position;
COMMENT ON MACRO TABLE flow IS 'The `backend`, `frontend` or `full` flow of a project, in the order of its tree.';

CREATE OR REPLACE MACRO impact_of(seeds, min_confidence, max_doubt := 1, repos := NULL::VARCHAR[]) AS TABLE
WITH walked AS MATERIALIZED (FROM dependents(seeds, 2147483647, min_confidence, max_doubt := max_doubt, repos := repos))
SELECT named.*, possible FROM with_names('walked') AS named JOIN walked USING (repo, node_id)
ORDER BY possible, named.depth, is_test, repo, node_id;
COMMENT ON MACRO TABLE impact_of IS 'A list of {repo, node_id} and all that depends on them, at any depth.';

CREATE OR REPLACE MACRO impact(wanted, max_depth := 3, min_confidence := 0) AS TABLE
FROM impact_of(seeds_named(wanted), min_confidence)
WHERE depth > 0 AND (depth <= max_depth OR is_test OR kind IN ('route', 'page'));
COMMENT ON MACRO TABLE impact IS 'What a change to the nodes of a name may reach: code up to `max_depth`, and tests, routes and pages at any depth. A row is `possible` if a step to it has no edge.';

CREATE OR REPLACE MACRO nodes_at(as_of) AS TABLE
SELECT repo, node_hash,
       (row_number() OVER (PARTITION BY repo ORDER BY path, start_line, symbol, kind, package) - 1)::INTEGER AS node_id,
       * EXCLUDE (repo, node_hash, valid_from, valid_to)
FROM (FROM (SELECT repo, "node_hash", "name", "symbol", "qualified_name", "kind", "package", "language", "path", "start_line", "end_line", "is_test", "signature", "doc", "visibility", "body_hash", valid_from, valid_to FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'past/nodes/repo=api/fa63ad6164b426d885a761faf42c128dad3ea8e12e1fec066b9853f8a0bef328.parquet'
], schema = MAP {'node_hash': {name: 'node_hash', type: 'VARCHAR', default_value: NULL}, 'name': {name: 'name', type: 'VARCHAR', default_value: NULL}, 'symbol': {name: 'symbol', type: 'VARCHAR', default_value: NULL}, 'qualified_name': {name: 'qualified_name', type: 'VARCHAR', default_value: NULL}, 'kind': {name: 'kind', type: 'VARCHAR', default_value: NULL}, 'package': {name: 'package', type: 'VARCHAR', default_value: NULL}, 'language': {name: 'language', type: 'VARCHAR', default_value: NULL}, 'path': {name: 'path', type: 'VARCHAR', default_value: NULL}, 'start_line': {name: 'start_line', type: 'INTEGER', default_value: NULL}, 'end_line': {name: 'end_line', type: 'INTEGER', default_value: NULL}, 'is_test': {name: 'is_test', type: 'BOOLEAN', default_value: NULL}, 'signature': {name: 'signature', type: 'VARCHAR', default_value: NULL}, 'doc': {name: 'doc', type: 'VARCHAR', default_value: NULL}, 'visibility': {name: 'visibility', type: 'VARCHAR', default_value: NULL}, 'body_hash': {name: 'body_hash', type: 'VARCHAR', default_value: NULL}, 'valid_from': {name: 'valid_from', type: 'DATE', default_value: NULL}, 'valid_to': {name: 'valid_to', type: 'DATE', default_value: NULL}}, hive_partitioning = false, filename = true)) WHERE valid_from IS NOT NULL
UNION ALL SELECT repo, "node_hash", "name", "symbol", "qualified_name", "kind", "package", "language", "path", "start_line", "end_line", "is_test", "signature", "doc", "visibility", "body_hash", since::DATE AS valid_from, until::DATE AS valid_to FROM (SELECT *, regexp_extract(filename, '.*/repo=([^/]*)/', 1) AS repo, regexp_extract(filename, '.*/build=([^/]*)/', 1) AS build FROM read_parquet([
    'tables/nodes/repo=web/build=afd2be422f865ca78805/data.parquet'
], schema = MAP {'node_hash': {name: 'node_hash', type: 'VARCHAR', default_value: NULL}, 'node_id': {name: 'node_id', type: 'INTEGER', default_value: NULL}, 'name': {name: 'name', type: 'VARCHAR', default_value: NULL}, 'symbol': {name: 'symbol', type: 'VARCHAR', default_value: NULL}, 'qualified_name': {name: 'qualified_name', type: 'VARCHAR', default_value: NULL}, 'kind': {name: 'kind', type: 'VARCHAR', default_value: NULL}, 'package': {name: 'package', type: 'VARCHAR', default_value: NULL}, 'language': {name: 'language', type: 'VARCHAR', default_value: NULL}, 'path': {name: 'path', type: 'VARCHAR', default_value: NULL}, 'start_line': {name: 'start_line', type: 'INTEGER', default_value: NULL}, 'end_line': {name: 'end_line', type: 'INTEGER', default_value: NULL}, 'is_test': {name: 'is_test', type: 'BOOLEAN', default_value: NULL}, 'signature': {name: 'signature', type: 'VARCHAR', default_value: NULL}, 'doc': {name: 'doc', type: 'VARCHAR', default_value: NULL}, 'visibility': {name: 'visibility', type: 'VARCHAR', default_value: NULL}, 'body_hash': {name: 'body_hash', type: 'VARCHAR', default_value: NULL}}, hive_partitioning = false, filename = true)) JOIN (VALUES
    ('web', 'afd2be422f865ca78805', '2024-01-02', NULL::VARCHAR)
) AS listed(repo, build, since, until) USING (repo, build)) WHERE repo = coalesce(getvariable('history_repo'), repo))
WHERE valid_from <= as_of::DATE AND (valid_to IS NULL OR valid_to > as_of::DATE);
COMMENT ON MACRO TABLE nodes_at IS 'The nodes of each repository''s own build as of a day.';

CREATE OR REPLACE MACRO path_between(origins, goals, max_depth, min_confidence) AS TABLE
WITH RECURSIVE towards AS MATERIALIZED (FROM dependents(goals, max_depth, min_confidence, max_doubt := 0, first_state := 1)),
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

CREATE OR REPLACE MACRO search(text, max_rows := 20) AS TABLE
WITH stems AS MATERIALIZED (FROM query_stems(text)),
-- Decimals are summed, since their sums depend on no order.
texts AS (
    SELECT repo, node_id, sum((score * weight)::DECIMAL(12, 5))::DOUBLE * (1 + least(1, sum(name_share::DECIMAL(6, 5))) / 2) AS bm25
    FROM postings JOIN stems USING (repo, term) GROUP BY ALL
),
files AS (
    SELECT repo, path, sum((text_score * weight)::DECIMAL(12, 5)) AS total, total / nullif(max(total) OVER (), 0) AS file_score
    FROM file_postings JOIN stems USING (repo, term) GROUP BY repo, path
),
found AS (
    SELECT repo, node_id, coalesce(bm25, 1) * coalesce(worth ** 2, 1) AS bm25
    FROM texts FULL JOIN phrase_matches(text) USING (repo, node_id)
    WHERE has_all OR len(quoted_phrases(text)) = 0
)
SELECT repo, symbol, kind, path, start_line AS line,
       round(bm25 * (1 + coalesce(file_score, 0)) * if(is_test, 0.5, 1)
             * CASE WHEN kind = 'file' THEN 0.4 WHEN kind IN ('function', 'method') OR is_type_kind(kind) THEN 1 ELSE 0.6 END
             * (least(coalesce(end_line - start_line + 1, 1), 50) / 50) ** 0.1, 3) AS score
FROM found JOIN nodes USING (repo, node_id) LEFT JOIN files USING (repo, path)
ORDER BY 6 DESC, repo, node_id
LIMIT max_rows;
COMMENT ON MACRO TABLE search IS 'The definitions that best match some words, by BM25, and that hold each quoted phrase. Tests, files and fields rank lower.';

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
       snapshot_hash, build, release
FROM snapshots LEFT JOIN changes USING (repo, day)
ORDER BY coalesce(day, published_at::DATE) DESC, day IS NULL, repo, published_at DESC, commit;
COMMENT ON MACRO TABLE snapshot_log IS 'The snapshots from the latest, with the edges that each day added and removed.';
