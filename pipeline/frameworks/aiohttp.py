"""The HTTP client of aiohttp."""

from pipeline.frameworks.machinery.framework import Framework
from pipeline.frameworks.machinery.http_clients import VERB, HttpClient, Request

_CLIENT = r"aiohttp\.ClientSession(?:\.__a?enter__)?"

FRAMEWORK = Framework(
    packages="aiohttp",
    declarations=[
        HttpClient(
            [
                Request(rf"{_CLIENT}\.{VERB}", url="url 0"),
                Request(rf"{_CLIENT}\.(?:request|stream)", url="url 1", method="method 0"),
            ],
            base_url="base_url",
        )
    ],
)
