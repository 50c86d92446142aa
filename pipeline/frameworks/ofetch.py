"""The HTTP client ofetch."""

from pipeline.frameworks.machinery.framework import Framework
from pipeline.frameworks.machinery.http_clients import HttpClient, Request

CLIENT = HttpClient(
    [Request(r"ofetch\.(?:ofetch|\$fetch)(?:\.create)?", method="1.method")],
    makers=(".create",),
    base_url="0.baseURL",
    own_base_url="1.baseURL",
    request_class="Request",
)

FRAMEWORK = Framework(packages="ofetch", declarations=[CLIENT])
