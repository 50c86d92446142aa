"""The requests of Rust's HTTP client reqwest, which tests also send to a server that they start."""

from pipeline.frameworks.machinery.built_requests import VERBS, BuiltRequests
from pipeline.frameworks.machinery.framework import Framework
from pipeline.frameworks.machinery.http_clients import HttpClient, Request

FRAMEWORK = Framework(
    packages="reqwest",
    declarations=[
        BuiltRequests(origin=r"reqwest(_middleware)?\.", ends="send", urls=VERBS),
        HttpClient([Request(r"reqwest\.(?:blocking\.)?(get)")]),
    ],
)
