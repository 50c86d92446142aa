"""The test clients SuperTest and Chai HTTP, which send requests to an application in the test's own process."""

from pipeline.frameworks.machinery.framework import Framework
from pipeline.frameworks.machinery.http_clients import VERB, HttpClient, Request

_SUPERTEST = r"supertest(?:-session|/lib/agent)?(?:\.(?:agent|Agent|TestAgent|SuperTest|SuperAgentTest))?"
_CHAI = r"chai(?:-http)?(?:\.use)?\.request(?:\.(?:execute|agent|keepOpen))*"
_DEFAULTS = r"(?:\.(?:set|auth|use|host|query|type|accept))*"  # an agent's settings return the agent

CLIENT = HttpClient(
    [Request(rf"(?:{_SUPERTEST}|{_CHAI}){_DEFAULTS}\.{VERB}", untyped="get post put patch delete del head options")],
    base_url="0",
)

FRAMEWORK = Framework(packages="supertest chai-http", declarations=[CLIENT])
