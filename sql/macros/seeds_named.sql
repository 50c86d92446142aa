CREATE OR REPLACE MACRO seeds_named(wanted) AS
(SELECT list({repo: repo, node_id: node_id}) FROM symbols_named(wanted));
COMMENT ON MACRO seeds_named IS 'The nodes that a name means, as the list that `walk` starts from.';
