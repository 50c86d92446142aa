"""Spring's controllers, beans, events, clients, settings and messaging. Its repositories are in `jpa.py`."""

from pipeline.dataflow.rules import Effect, Rules
from pipeline.frameworks.machinery.calls import Library, publishes, reads_setting, subscribes
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.frameworks.spring import beans, clients, router_dsl
from pipeline.frameworks.spring.controllers import CONTROLLERS
from pipeline.frameworks.spring.placeholders import interpolated, interpolated_name
from pipeline.frameworks.sqs import queue_name


def _find(scan: Scan) -> None:
    beans.link_applications(scan)
    beans.link_converters(scan)
    router_dsl.find_routes(scan)
    clients.find_interfaces(scan)
    clients.find_requests(scan)


FRAMEWORK = Framework(
    packages="org.springframework io.awspring",
    rules=Rules(
        functions={Effect.DEFAULT: "Environment.getProperty"}, injectors={"factory.annotation.Value": interpolated}
    ),
    declarations=[
        CONTROLLERS,
        *beans.DECLARATIONS,
        *clients.DECLARATIONS,
        Library(
            "org.springframework.kafka",
            [publishes("send", "0.ProducerRecord() 0"), subscribes("@KafkaListener", "topics", interpolated_name)],
        ),
        Library(
            "io.awspring.cloud.sqs",
            [
                publishes("send sendAsync", "0.queue() 0", queue_name),
                subscribes("@SqsListener", "0 value queueNames", interpolated_name),
            ],
        ),
        Library(
            "org.springframework.amqp",
            [
                publishes("convertAndSend convertSendAndReceive send", "0", least_arguments=2),
                publishes("convertAndSend convertSendAndReceive send", "1", least_arguments=3),
                subscribes("@RabbitListener", "queues", interpolated_name),
            ],
        ),
        Library("org.springframework.beans.factory.annotation", [reads_setting("@Value", "0 value")]),
        Library("org.springframework.core.env", [reads_setting("getProperty getRequiredProperty")]),
    ],
    find=_find,
)
