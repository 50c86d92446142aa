"""A program in; `publishes` and `subscribes` edges to its Kafka topics, NATS subjects and queues out."""

from pipeline.frameworks.code import Code
from pipeline.frameworks.findings import Findings
from pipeline.frameworks.patterns import Call, Library, Matcher, Naming, whole
from pipeline.frameworks.strings import Text, spell


def _queue(text: Text) -> str | None:
    """An SQS queue is known by its name, which ends its URL."""
    name = spell(text).rpartition("/")[2]
    return None if "{" in name else name


def _sends(names: str, where: str = "0", naming: Naming = whole) -> Call:
    return Call(names, "publishes", where, naming)


def _takes(names: str, where: str = "0", naming: Naming = whole) -> Call:
    return Call(names, "subscribes", where, naming)


def _sqs(sends: str, takes: str, where: str) -> list[Call]:
    return [_sends(sends, where, _queue), _takes(takes, where, _queue)]


def _amqp(names: str, exchange: str, key: str) -> list[Call]:
    """A message goes to its exchange, under its routing key; on the default exchange that key is a queue."""
    return [_sends(names, exchange), _sends(names, key)]


_KAFKA = (
    Library(
        "python",
        "kafka aiokafka confluent_kafka",
        [
            _sends("send send_and_wait produce", "0 topic"),
            _takes("subscribe", "0 topics"),
            _takes("KafkaConsumer AIOKafkaConsumer", "*"),
        ],
    ),
    Library(
        "python",
        "faststream",
        [_sends("@publisher"), _sends("publish", "1 topic subject queue"), _takes("@subscriber", "*")],
    ),
    Library(
        "go",
        "github.com/segmentio/kafka-go",
        [
            _sends("Writer WriterConfig", "Topic"),
            _sends("WriteMessages", "*.Topic"),
            _takes("ReaderConfig", "Topic GroupTopics"),
        ],
    ),
    Library(
        "go",
        "github.com/IBM/sarama github.com/Shopify/sarama",
        [_sends("ProducerMessage", "Topic"), _takes("ConsumePartition"), _takes("Consume", "1")],
    ),
    Library(
        "go",
        "github.com/confluentinc/confluent-kafka-go",
        [_sends("Produce", "0.TopicPartition.Topic 0"), _takes("Subscribe SubscribeTopics")],
    ),
    Library(
        "go",
        "github.com/twmb/franz-go",
        [_sends("Produce ProduceSync", "*.Topic"), _sends("DefaultProduceTopic"), _takes("ConsumeTopics", "*")],
    ),
    Library(
        "typescript",
        "kafkajs @confluentinc/kafka-javascript node-rdkafka",
        [
            _sends("send produce", "0.topic 0"),
            _sends("sendBatch", "0.topicMessages.topic 0"),
            _takes("subscribe", "0.topic 0.topics 0"),
        ],
    ),
    Library("typescript", "@nestjs/microservices", [_sends("emit send"), _takes("@EventPattern @MessagePattern")]),
    Library("java", "org.apache.kafka.clients", [_sends("send", "0.ProducerRecord() 0"), _takes("subscribe")]),
    Library("java", "org.apache.kafka.streams", [_sends("to"), _takes("stream table globalTable")]),
    Library(
        "java",
        "org.springframework.kafka",
        [_sends("send", "0.ProducerRecord() 0"), _takes("@KafkaListener", "topics")],
    ),
    Library(
        "csharp",
        "Confluent.Kafka",
        [_sends("Produce ProduceAsync", "topic 0"), _takes("Subscribe")],
        "IProducer IConsumer ProducerBuilder ConsumerBuilder",
    ),
    Library("rust", "rdkafka", [_sends("to"), _takes("subscribe")]),
    Library(
        "ruby",
        "Kafka Rdkafka Karafka WaterDrop",
        [_sends("produce produce_sync produce_async deliver_message", "topic"), _takes("subscribe", "*")],
    ),
)
_NATS = (
    Library(
        "python", "nats", [_sends("publish request", "0 subject"), _takes("subscribe pull_subscribe", "0 subject")]
    ),
    Library(
        "go",
        "github.com/nats-io/nats.go github.com/nats-io/stan.go",
        [
            _sends("PublishMsg RequestMsg", "*.Subject *.NewMsg() 0"),
            _sends("RequestWithContext", "1"),
            _takes("Subscribe SubscribeSync QueueSubscribe QueueSubscribeSync ChanSubscribe PullSubscribe"),
            _takes("ConsumerConfig", "FilterSubject FilterSubjects"),
        ],
    ),
    Library("go", "github.com/nats-io/nats.go. github.com/nats-io/stan.go", [_sends("Publish PublishAsync Request")]),
    Library("go", "github.com/nats-io/nats.go/jetstream", [_sends("Publish", "1"), _sends("PublishAsync")]),
    Library("typescript", "nats @nats-io/", [_sends("publish request"), _takes("subscribe pullSubscribe")]),
    Library("java", "io.nats.client", [_sends("publish publishAsync request", "0.subject() 0"), _takes("subscribe")]),
    Library(
        "csharp",
        "NATS.",
        [_sends("Publish PublishAsync Request RequestAsync", "subject 0"), _takes("SubscribeAsync SubscribeSync")],
        "Nats INats IConnection ConnectionFactory.CreateConnection",
    ),
    Library("rust", "async_nats nats", [_sends("publish request"), _takes("subscribe queue_subscribe")]),
    Library("ruby", "NATS", [_sends("publish request"), _takes("subscribe")]),
)
_SQS = (
    Library(
        "python",
        "boto3 aioboto3 aiobotocore mypy_boto3_sqs",
        [
            *_sqs("send_message send_message_batch", "receive_message", "QueueUrl"),
            *_sqs("send_message send_messages", "receive_messages", "^.QueueName ^.Queue()"),
        ],
    ),
    Library(
        "go",
        "github.com/aws/aws-sdk-go/service/sqs github.com/aws/aws-sdk-go-v2/service/sqs",
        _sqs("SendMessageInput SendMessageBatchInput", "ReceiveMessageInput", "QueueUrl"),
    ),
    Library(
        "typescript",
        "@aws-sdk/client-sqs aws-sdk",
        _sqs(
            "SendMessageCommand SendMessageBatchCommand sendMessage sendMessageBatch",
            "ReceiveMessageCommand receiveMessage",
            "0.QueueUrl 0",
        ),
    ),
    Library("typescript", "sqs-consumer", [_takes("create", "0.queueUrl 0", _queue)]),
    Library(
        "java",
        "software.amazon.awssdk.services.sqs com.amazonaws.services.sqs",
        _sqs(
            "sendMessage sendMessageBatch",
            "receiveMessage",
            "0.queueUrl() 0.withQueueUrl() 0.SendMessageRequest() 0.ReceiveMessageRequest() 0",
        ),
    ),
    Library(
        "java",
        "io.awspring.cloud.sqs",
        [_sends("send sendAsync", "0.queue() 0", _queue), _takes("@SqsListener", "0 value queueNames")],
    ),
    Library(
        "csharp",
        "Amazon.SQS",
        _sqs(
            "SendMessageAsync SendMessageBatchAsync",
            "ReceiveMessageAsync",
            "0.QueueUrl 0.SendMessageRequest() 0.ReceiveMessageRequest() 0",
        ),
        "IAmazonSQS AmazonSQSClient",
    ),
    Library("rust", "aws_sdk_sqs", _sqs("send_message().queue_url", "receive_message().queue_url", "0")),
    Library("ruby", "Aws.SQS", _sqs("send_message send_message_batch", "receive_message", "queue_url 0.queue_url")),
)
_RABBITMQ = (
    Library(
        "python",
        "pika",
        [
            *_amqp("basic_publish", "exchange 0", "routing_key 1"),
            _takes("basic_consume basic_get consume", "queue 0"),
            _takes("queue_bind", "exchange 1"),
        ],
    ),
    Library(
        "python",
        "aio_pika",
        [_sends("publish", "routing_key 1"), _takes("consume iterator", "^.declare_queue() ^.get_queue()")],
    ),
    Library(
        "go",
        "github.com/rabbitmq/amqp091-go github.com/streadway/amqp",
        [
            *_amqp("Publish", "0", "1.QueueDeclare() 1"),
            *_amqp("PublishWithContext", "1", "2.QueueDeclare() 2"),
            _takes("Consume", "0.QueueDeclare() 0"),
            _takes("ConsumeWithContext", "1.QueueDeclare() 1"),
            _takes("QueueBind", "2"),
        ],
    ),
    Library(
        "typescript",
        "amqplib amqp-connection-manager",
        [
            *_amqp("publish", "0", "1"),
            _sends("sendToQueue", "0.assertQueue() 0"),
            _takes("consume", "0.assertQueue() 0"),
            _takes("bindQueue", "1"),
        ],
    ),
    Library(
        "java",
        "com.rabbitmq.client",
        [*_amqp("basicPublish", "0", "1"), _takes("basicConsume basicGet"), _takes("queueBind", "1")],
    ),
    Library(
        "java",
        "org.springframework.amqp",
        [
            Call("convertAndSend convertSendAndReceive send", "publishes", "0", least_arguments=2),
            Call("convertAndSend convertSendAndReceive send", "publishes", "1", least_arguments=3),
            _takes("@RabbitListener", "queues"),
        ],
    ),
    Library(
        "csharp",
        "RabbitMQ.Client",
        [
            *_amqp("BasicPublish BasicPublishAsync", "exchange 0", "routingKey 1"),
            _takes("BasicConsume BasicConsumeAsync", "queue 0"),
            _takes("QueueBind QueueBindAsync", "exchange 1"),
        ],
        "IModel IChannel IConnection ConnectionFactory",
    ),
    Library("rust", "lapin", [*_amqp("basic_publish", "0", "1"), _takes("basic_consume"), _takes("queue_bind", "1")]),
    Library(
        "ruby",
        "Bunny",
        [
            _sends("publish", "^.fanout() ^.topic() ^.direct() ^.queue() ^.quorum_queue()"),
            _sends("publish", "routing_key.queue() routing_key.quorum_queue() routing_key"),
            _takes("subscribe", "^.queue() ^.quorum_queue() ^"),
            _takes("bind", "0.fanout() 0.topic() 0.direct() 0"),
        ],
    ),
)


def find_topics(code: Code, findings: Findings) -> None:
    Matcher(code, findings, "topic").match((*_KAFKA, *_NATS, *_SQS, *_RABBITMQ))
