"""FastStream's publishers and subscribers, for any of its brokers."""

from pipeline.frameworks.machinery.calls import Library, publishes, subscribes
from pipeline.frameworks.machinery.framework import Framework

FRAMEWORK = Framework(
    packages="faststream",
    declarations=[
        Library(
            "faststream",
            [publishes("@publisher"), publishes("publish", "1 topic subject queue"), subscribes("@subscriber", "0:")],
        )
    ],
)
