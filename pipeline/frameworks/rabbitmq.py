"""The clients of RabbitMQ."""

from pipeline.frameworks.machinery.calls import Call, Library, publishes, subscribes
from pipeline.frameworks.machinery.framework import Framework


def _to_exchange(names: str, exchange: str, routing_key: str) -> list[Call]:
    """A message is published to its exchange and to its routing key, which on the default exchange names a queue."""
    return [publishes(names, exchange), publishes(names, routing_key)]


FRAMEWORK = Framework(
    declarations=[
        Library(
            "pika",
            [
                *_to_exchange("basic_publish", "exchange 0", "routing_key 1"),
                subscribes("basic_consume basic_get consume", "queue 0"),
                subscribes("queue_bind", "exchange 1"),
            ],
            language="python",
        ),
        Library(
            "aio_pika",
            [publishes("publish", "routing_key 1"), subscribes("consume iterator", "^.declare_queue() ^.get_queue()")],
            language="python",
        ),
        Library(
            "github.com/rabbitmq/amqp091-go github.com/streadway/amqp",
            [
                *_to_exchange("Publish", "0", "1.QueueDeclare() 1"),
                *_to_exchange("PublishWithContext", "1", "2.QueueDeclare() 2"),
                subscribes("Consume", "0.QueueDeclare() 0"),
                subscribes("ConsumeWithContext", "1.QueueDeclare() 1"),
                subscribes("QueueBind", "2"),
            ],
            language="go",
        ),
        Library(
            "amqplib amqp-connection-manager",
            [
                *_to_exchange("publish", "0", "1"),
                publishes("sendToQueue", "0.assertQueue() 0"),
                subscribes("consume", "0.assertQueue() 0"),
                subscribes("bindQueue", "1"),
            ],
            language="typescript",
        ),
        Library(
            "com.rabbitmq.client",
            [
                *_to_exchange("basicPublish", "0", "1"),
                subscribes("basicConsume basicGet"),
                subscribes("queueBind", "1"),
            ],
            language="java",
        ),
        Library(
            "RabbitMQ.Client",
            [
                *_to_exchange("BasicPublish BasicPublishAsync", "exchange 0", "routingKey 1"),
                subscribes("BasicConsume BasicConsumeAsync", "queue 0"),
                subscribes("QueueBind QueueBindAsync", "exchange 1"),
            ],
            language="csharp",
            types="IModel IChannel IConnection ConnectionFactory",
        ),
        Library(
            "lapin",
            [*_to_exchange("basic_publish", "0", "1"), subscribes("basic_consume"), subscribes("queue_bind", "1")],
            language="rust",
        ),
        Library(
            "Bunny",
            [
                publishes("publish", "^.fanout() ^.topic() ^.direct() ^.queue() ^.quorum_queue()"),
                publishes("publish", "routing_key.queue() routing_key.quorum_queue() routing_key"),
                subscribes("subscribe", "^.queue() ^.quorum_queue() ^"),
                subscribes("bind", "0.fanout() 0.topic() 0.direct() 0"),
            ],
            language="ruby",
        ),
    ]
)
