"""Angular's HTTP client."""

from pipeline.frameworks.machinery.framework import Framework
from pipeline.frameworks.machinery.http_clients import VERB, HttpClient, Request

FRAMEWORK = Framework(
    packages="@angular/", declarations=[HttpClient([Request(rf"@angular/common/http\.HttpClient\.{VERB}")])]
)
