"""The HTTP clients ky and got, which share their interface."""

from pipeline.frameworks.machinery.framework import Framework
from pipeline.frameworks.machinery.http_clients import VERB, HttpClient, Request

_KY = r"(?:ky|ky-universal|got)(?:\.(?:create|extend|KyInstance|Got))*"

CLIENT = HttpClient(
    [Request(rf"{_KY}\.{VERB}"), Request(_KY, method="1.method")],
    makers=(".create", ".extend"),
    base_url="0.prefixUrl",
    request_class="Request",
)

FRAMEWORK = Framework(packages="ky got", declarations=[CLIENT])
