-- Which Kubernetes Service fronts which Deployment, or other workload? One that selects nothing has no workload.
SELECT service.repo, service.path, service.symbol AS service, workload.symbol AS workload, workload.path AS workload_path
FROM nodes AS service
LEFT JOIN edges ON edges.source_hash = service.node_hash AND edge_type = 'deploys'
LEFT JOIN nodes AS workload ON workload.node_hash = edges.target_hash
WHERE service.kind = 'k8s_service'
ORDER BY ALL;
