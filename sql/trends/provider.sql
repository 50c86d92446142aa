-- The definitions that an external name is linked to. A call of a class also leads to its constructor, which has another name.
WITH named AS MATERIALIZED (SELECT node_hash AS external_hash, symbol FROM nodes WHERE kind = 'external' AND symbol = $name),
linked AS MATERIALIZED (
    SELECT target_hash AS node_hash FROM linked_edges SEMI JOIN named USING (external_hash)
    JOIN $visible('cross_repo_edges') AS link ON link.edge_hash = link_hash
)
SELECT node_hash FROM nodes SEMI JOIN linked USING (node_hash)
WHERE kind <> 'constructor' AND name = regexp_extract(replace($name, '()', ''), '[^.:]*$');
