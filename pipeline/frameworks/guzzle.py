"""Guzzle's requests."""

from pipeline.frameworks.machinery.framework import Framework
from pipeline.frameworks.machinery.http_clients import VERB, HttpClient, Request

_CLIENT = r"GuzzleHttp\.Client(?:Interface)?\."

CLIENT = HttpClient(
    [Request(rf"{_CLIENT}{VERB}(?:Async)?", "uri 0"), Request(rf"{_CLIENT}request(?:Async)?", "uri 1", "method 0")],
    base_url="0.base_uri",
)

FRAMEWORK = Framework(packages="GuzzleHttp.", declarations=[CLIENT])
