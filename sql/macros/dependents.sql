CREATE OR REPLACE MACRO dependents(seeds, max_depth, min_confidence, at_first := ['overrides']) AS TABLE
FROM walk(
    seeds,
    -- These edges are followed forwards: from code to what it overrides, handles, decorates or publishes to.
    ['overrides', 'handles_route', 'implements_rpc', 'decorates', 'publishes'],
    ['calls', 'extends', 'implements', 'imports', 'references', 'accesses_field', 'type_hint_of', 'throws', 'renders',
     'consumes_endpoint', 'consumes_rpc', 'subscribes', 'depends_on', 'reads_env', 'gated_by_flag', 'executes_process',
     'runs'],
    at_first, max_depth, min_confidence
)
QUALIFY depth = min(depth) OVER (PARTITION BY repo, node_id);
COMMENT ON MACRO TABLE dependents IS 'The `walk` from a list of {repo, node_id} to all that depends on them.';
