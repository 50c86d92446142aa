"""The HTTP client of requests."""

from pipeline.frameworks.machinery.framework import Framework
from pipeline.frameworks.machinery.http_clients import VERB, HttpClient, Request

_CLIENT = r"requests(?:(?:\.sessions)?\.[Ss]ession)?(?:\.__enter__)?"

FRAMEWORK = Framework(
    packages="requests",
    declarations=[
        HttpClient(
            [
                Request(rf"{_CLIENT}\.{VERB}", url="url 0"),
                Request(rf"{_CLIENT}\.(?:request|stream)", url="url 1", method="method 0"),
            ]
        )
    ],
)
