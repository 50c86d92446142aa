"""The edge types and provenances that exist, with their weights and confidences."""

# Each edge type's share in the random walk behind `codelake context`.
EDGE_WEIGHTS = {
    edge_type: weight
    for weight, edge_types in {
        1.0: "calls",
        0.8: "implements overrides implements_rpc",
        0.7: "extends handles_route",
        0.6: "tests accesses_field consumes_rpc runs",
        0.5: "imports depends_on consumes_endpoint type_hint_of co_tested_with tested_by executes_process renders",
        0.4: "references throws reads_env deployed_by",
        0.3: "inherits decorates publishes subscribes deploys exposes configures connects_to gated_by_flag"
        " navigates_to",
        0.2: "documents",
        0.15: "similar_to",
        0.0: "contains member_of owned_by authored_by",
    }.items()
    for edge_type in edge_types.split()
}

# The confidence of each provenance; None where each edge has its own.
CONFIDENCE: dict[str, float | None] = {
    "ast_inferred": 0.7,
    "framework": 0.8,
    "ast_resolved": 0.85,
    "lsp_resolved": 0.9,
    "scip_resolved": 0.95,
    "compiler_resolved": 1.0,
    "structural": 1.0,
    "inheritance_propagation": 0.85,
    "interface_propagation": 0.9,
    "type_hint_resolved": 0.8,
    "interface_type_hint_propagation": 0.8,
    "co_test_inference": 0.6,
    "similarity": None,
    "codeowners": 1.0,
    "git_blame": 1.0,
    "document_mention": 0.7,
    "type_only": 0.85,
}
