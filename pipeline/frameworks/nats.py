"""The clients of NATS."""

from pipeline.frameworks.machinery.calls import Library, publishes, subscribes
from pipeline.frameworks.machinery.framework import Framework

FRAMEWORK = Framework(
    declarations=[
        Library(
            "nats",
            [publishes("publish request", "0 subject"), subscribes("subscribe pull_subscribe", "0 subject")],
            language="python",
        ),
        Library(
            "github.com/nats-io/nats.go github.com/nats-io/stan.go",
            [
                publishes("PublishMsg RequestMsg", "0:.Subject 0:.NewMsg() 0"),
                publishes("RequestWithContext", "1"),
                subscribes("Subscribe SubscribeSync QueueSubscribe QueueSubscribeSync ChanSubscribe PullSubscribe"),
                subscribes("ConsumerConfig", "FilterSubject FilterSubjects"),
            ],
            language="go",
        ),
        Library(
            "github.com/nats-io/nats.go. github.com/nats-io/stan.go",
            [publishes("Publish PublishAsync Request")],
            language="go",
        ),
        Library(
            "github.com/nats-io/nats.go/jetstream",
            [publishes("Publish", "1"), publishes("PublishAsync")],
            language="go",
        ),
        Library(
            "nats @nats-io/",
            [publishes("publish request"), subscribes("subscribe pullSubscribe")],
            language="typescript",
        ),
        Library(
            "io.nats.client",
            [publishes("publish publishAsync request", "0.subject() 0"), subscribes("subscribe")],
            language="java",
        ),
        Library(
            "NATS.",
            [
                publishes("Publish PublishAsync Request RequestAsync", "subject 0"),
                subscribes("SubscribeAsync SubscribeSync"),
            ],
            language="csharp",
            types="Nats INats IConnection ConnectionFactory.CreateConnection",
        ),
        Library(
            "async_nats nats", [publishes("publish request"), subscribes("subscribe queue_subscribe")], language="rust"
        ),
        Library("NATS", [publishes("publish request"), subscribes("subscribe")], language="ruby"),
    ]
)
