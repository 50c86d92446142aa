-- Who consumes what a function publishes? Repositories meet on the topic's name; one that nobody reads has no consumer.
WITH ends AS (
    SELECT edges.repo, edge_type, topic.symbol AS topic, edges.path, actor.symbol
    FROM edges
    JOIN nodes AS topic ON topic.node_hash = target_hash AND topic.kind = 'topic'
    JOIN nodes AS actor ON actor.node_hash = source_hash
)
SELECT
    sender.topic, sender.repo, sender.path, sender.symbol AS publisher,
    taker.repo AS consumer_repo, taker.path AS consumer_path, taker.symbol AS consumer
FROM ends AS sender
LEFT JOIN ends AS taker ON taker.topic = sender.topic AND taker.edge_type = 'subscribes'
WHERE sender.edge_type = 'publishes'
ORDER BY ALL;
