CREATE OR REPLACE VIEW edge_weights AS
SELECT edge_type, weight::DECIMAL(3, 2) AS weight FROM (VALUES $edge_weights) AS listed(edge_type, weight);
COMMENT ON VIEW edge_weights IS 'Every edge type, with its share in the random walk behind `context`.';
COMMENT ON COLUMN edge_weights.edge_type IS 'The relation.';
COMMENT ON COLUMN edge_weights.weight IS 'From 0, never followed, to 1.';
