"""The clients of Amazon SQS."""

from pipeline.dataflow.rules import Effect, Rules
from pipeline.dataflow.texts import Text, spell
from pipeline.frameworks.machinery.calls import Call, Library, publishes, subscribes
from pipeline.frameworks.machinery.framework import Framework


def queue_name(url: Text) -> str | None:
    """A queue is known by its name, which is the end of its URL."""
    name = spell(url).rpartition("/")[2]
    return None if "{" in name else name


def _queue_calls(sending: str, receiving: str, selector: str) -> list[Call]:
    return [publishes(sending, selector, queue_name), subscribes(receiving, selector, queue_name)]


FRAMEWORK = Framework(
    declarations=[
        Library(
            "boto3 aioboto3 aiobotocore mypy_boto3_sqs",
            [
                *_queue_calls("send_message send_message_batch", "receive_message", "QueueUrl"),
                *_queue_calls("send_message send_messages", "receive_messages", "^.QueueName ^.Queue()"),
            ],
            language="python",
        ),
        Library(
            "github.com/aws/aws-sdk-go/service/sqs github.com/aws/aws-sdk-go-v2/service/sqs",
            _queue_calls("SendMessageInput SendMessageBatchInput", "ReceiveMessageInput", "QueueUrl"),
            language="go",
        ),
        Library(
            "@aws-sdk/client-sqs aws-sdk",
            _queue_calls(
                "SendMessageCommand SendMessageBatchCommand sendMessage sendMessageBatch",
                "ReceiveMessageCommand receiveMessage",
                "0.QueueUrl 0",
            ),
            language="typescript",
        ),
        Library("sqs-consumer", [subscribes("create", "0.queueUrl 0", queue_name)], language="typescript"),
        Library(
            "software.amazon.awssdk.services.sqs com.amazonaws.services.sqs",
            _queue_calls(
                "sendMessage sendMessageBatch",
                "receiveMessage",
                "0.queueUrl() 0.withQueueUrl() 0.SendMessageRequest() 0.ReceiveMessageRequest() 0",
            ),
            language="java",
        ),
        Library(
            "Amazon.SQS",
            _queue_calls(
                "SendMessageAsync SendMessageBatchAsync",
                "ReceiveMessageAsync",
                "0.QueueUrl 0.SendMessageRequest() 0.ReceiveMessageRequest() 0",
            ),
            language="csharp",
            types="IAmazonSQS AmazonSQSClient",
        ),
        Library(
            "aws_sdk_sqs", _queue_calls("send_message().queue_url", "receive_message().queue_url", "0"), language="rust"
        ),
        Library(
            "Aws.SQS",
            _queue_calls("send_message send_message_batch", "receive_message", "queue_url 0.queue_url"),
            language="ruby",
        ),
    ],
    rules=Rules(functions={Effect.SAME: "aws.String"}),
)
