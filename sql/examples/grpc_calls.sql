-- Which service calls which over gRPC? A service is the nearest folder with a Dockerfile, or else the file's own.
-- Copies of a .proto meet on the full name of the RPC. One that nothing here implements has no server.
WITH rpcs AS (
    SELECT rpc.node_hash, replace(service.signature, 'service ', '') || '/' || rpc.name AS rpc
    FROM nodes AS rpc
    JOIN nodes AS service
        ON (service.repo, service.path, service.symbol) = (rpc.repo, rpc.path, split_part(rpc.symbol, '.', 1))
    WHERE rpc.kind = 'rpc' AND service.kind = 'service'
), images AS (
    SELECT repo, regexp_replace(path, '[^/]*$', '') AS folder FROM files WHERE language = 'dockerfile'
), ends AS (
    SELECT
        actor.repo, edge_type, rpc,
        rtrim(coalesce(max(folder), regexp_replace(actor.path, '[^/]*$', '')), '/') AS folder
    FROM edges
    JOIN rpcs ON rpcs.node_hash = target_hash
    JOIN nodes AS actor ON actor.node_hash = source_hash
    LEFT JOIN images ON images.repo = actor.repo AND starts_with(actor.path, folder)
    WHERE edge_type IN ('consumes_rpc', 'implements_rpc') AND NOT actor.is_test
    GROUP BY actor.repo, actor.path, edge_type, rpc
)
SELECT DISTINCT client.repo, client.folder AS client, client.rpc, server.repo AS server_repo, server.folder AS server
FROM ends AS client
LEFT JOIN ends AS server ON server.rpc = client.rpc AND server.edge_type = 'implements_rpc'
WHERE client.edge_type = 'consumes_rpc'
ORDER BY ALL;
