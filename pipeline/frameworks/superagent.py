"""The HTTP client SuperAgent, and the packages that wrap it."""

from pipeline.frameworks.machinery.framework import Framework
from pipeline.frameworks.machinery.http_clients import VERB, HttpClient, Request

_AGENT = r"superagent(?:-promise|-use|-defaults)?(?:\.agent)?"

CLIENT = HttpClient([Request(rf"{_AGENT}\.{VERB}"), Request("superagent", url="1", method="0")])

FRAMEWORK = Framework(packages="superagent", declarations=[CLIENT])
