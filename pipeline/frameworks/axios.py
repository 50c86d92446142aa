"""The HTTP client axios, and its small clone redaxios."""

from pipeline.frameworks.machinery.framework import Framework
from pipeline.frameworks.machinery.http_clients import VERB, HttpClient, Request

_AXIOS = r"(?:axios|redaxios)(?:\.(?:create|Axios|AxiosInstance|AxiosStatic))?"

CLIENT = HttpClient(
    [
        Request(rf"{_AXIOS}\.{VERB}(?:Form)?"),
        Request(rf"{_AXIOS}(?:\.request)?", url="0.url 0", method="0.method 1.method"),
    ],
    makers=(".create", ".Axios"),
    base_url="0.baseURL",
    own_base_url="0.baseURL 1.baseURL",
)

FRAMEWORK = Framework(packages="axios redaxios", declarations=[CLIENT])
