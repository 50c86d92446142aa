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
    WHERE kind = 'external' AND regexp_full_match(symbol, '(builtins|Object|Kernel)\.(getattr|(public_)?send)|method_exists')
    UNION
    SELECT holder, 'reflection' FROM membership JOIN unresolved ON source_hash = member WHERE name = '$this->{}'
    UNION
    -- Forms and serializers reach an entity's accessors by the names of its properties.
    SELECT target_hash, 'reflection' FROM edges JOIN nodes ON node_hash = source_hash
    WHERE edge_type = 'decorates' AND symbol = 'Doctrine.ORM.Mapping.Entity'
    UNION
    SELECT source_hash, reason FROM bases JOIN open_types ON holder = target_hash
),
open_members AS (SELECT member AS node_hash, min(reason) AS reason FROM membership JOIN open_types USING (holder) GROUP BY ALL),
used_names AS (SELECT repo, string_split(name, '.')[-1] AS name FROM nodes SEMI JOIN uses ON node_hash = target_hash),
missed AS (SELECT repo, name, count(*) AS possible_uses FROM unresolved WHERE reason <> 'outline' GROUP BY ALL),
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
  AND NOT is_language_hook(language, name) AND NOT is_outline(language);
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
COMMENT ON COLUMN unreferenced_symbols.unread_files IS 'Source files that may use it and are not in the graph, or are of the outline tier.';
