"""The clients of Apache Kafka."""

from pipeline.frameworks.machinery.calls import Library, publishes, subscribes
from pipeline.frameworks.machinery.framework import Framework

FRAMEWORK = Framework(
    declarations=[
        Library(
            "kafka aiokafka confluent_kafka",
            [
                publishes("send send_and_wait produce", "0 topic"),
                subscribes("subscribe", "0 topics"),
                subscribes("KafkaConsumer AIOKafkaConsumer", "0:"),
            ],
            language="python",
        ),
        Library(
            "github.com/segmentio/kafka-go",
            [
                publishes("Writer WriterConfig", "Topic"),
                publishes("WriteMessages", "0:.Topic"),
                subscribes("ReaderConfig", "Topic GroupTopics"),
            ],
            language="go",
        ),
        Library(
            "github.com/IBM/sarama github.com/Shopify/sarama",
            [publishes("ProducerMessage", "Topic"), subscribes("ConsumePartition"), subscribes("Consume", "1")],
            language="go",
        ),
        Library(
            "github.com/confluentinc/confluent-kafka-go",
            [publishes("Produce", "0.TopicPartition.Topic 0"), subscribes("Subscribe SubscribeTopics")],
            language="go",
        ),
        Library(
            "github.com/twmb/franz-go",
            [
                publishes("Produce ProduceSync", "0:.Topic"),
                publishes("DefaultProduceTopic"),
                subscribes("ConsumeTopics", "0:"),
            ],
            language="go",
        ),
        Library(
            "kafkajs @confluentinc/kafka-javascript node-rdkafka",
            [
                publishes("send produce", "0.topic 0"),
                publishes("sendBatch", "0.topicMessages.topic 0"),
                subscribes("subscribe", "0.topic 0.topics 0"),
            ],
            language="typescript",
        ),
        Library(
            "org.apache.kafka.clients",
            [publishes("send", "0.ProducerRecord() 0"), subscribes("subscribe")],
            language="java",
        ),
        Library("org.apache.kafka.streams", [publishes("to"), subscribes("stream table globalTable")], language="java"),
        Library(
            "Confluent.Kafka",
            [publishes("Produce ProduceAsync", "topic 0"), subscribes("Subscribe")],
            language="csharp",
            types="IProducer IConsumer ProducerBuilder ConsumerBuilder",
        ),
        Library("rdkafka", [publishes("to"), subscribes("subscribe")], language="rust"),
        Library(
            "Kafka Rdkafka Karafka WaterDrop",
            [publishes("produce produce_sync produce_async deliver_message", "topic"), subscribes("subscribe", "0:")],
            language="ruby",
        ),
    ]
)
