"""The HTTP clients, by the plain external names of their calls."""

from typing import NamedTuple

VERB = "(get|post|put|patch|delete|del|head|options)"


class Client(NamedTuple):
    """A place is an argument's position or keyword, perhaps with a field: `1.method`. The first found counts."""

    names: str  # a pattern; its last group, if it has one, is the method
    url: str = "0"
    method: str = ""


_AXIOS = r"(?:axios|redaxios)(?:\.(?:create|Axios|AxiosInstance|AxiosStatic))?"
_KY = r"(?:ky|ky-universal|got)(?:\.(?:create|extend|KyInstance|Got))*"
_SUPERAGENT = r"(?:superagent|superagent-promise|superagent-use|superagent-defaults)(?:\.agent)?"
_FETCH = (
    r"(?:(?:window|globalThis|global|self|undici|cross-fetch)\.)?fetch"
    r"|node-fetch|cross-fetch|isomorphic-fetch|(?:isomorphic-)?unfetch|ofetch\.(?:ofetch|\$fetch)(?:\.create)?"
)
_PYTHON = r"(?:requests(?:(?:\.sessions)?\.[Ss]ession)?|httpx(?:\.(?:Async)?Client)?|aiohttp\.ClientSession)"
_PYTHON += r"(?:\.__a?enter__)?"
_GO = r"net/http(?:\.(?:Client|DefaultClient))?"

CLIENTS = {
    "typescript": (
        Client(_FETCH, "0", "1.method"),
        Client(rf"{_AXIOS}\.{VERB}(?:Form)?"),
        Client(rf"{_AXIOS}(?:\.request)?", "0.url 0", "0.method 1.method"),
        Client(rf"{_KY}\.{VERB}"),
        Client(_KY, "0", "1.method"),
        Client(rf"{_SUPERAGENT}\.{VERB}"),
        Client("superagent", "1", "0"),
        Client(rf"@angular/common/http\.HttpClient\.{VERB}"),
    ),
    "python": (
        Client(rf"{_PYTHON}\.{VERB}", "url 0"),
        Client(rf"{_PYTHON}\.(?:request|stream)", "url 1", "method 0"),
    ),
    "go": (
        Client(rf"{_GO}\.(Get|Head|Post)(?:Form)?"),
        Client(r"net/http\.NewRequest", "1", "0"),
        Client(r"net/http\.NewRequestWithContext", "2", "1"),
    ),
}

# Where the call that makes a client takes its base URL.
BASE_URL = "0.baseURL 0.prefixUrl base_url"

SWR = r"swr(?:/immutable|/infinite)?(?:\.(?:useSWR|useSWRInfinite|preload))?"
SWR_MUTATION = "swr/mutation"
SWR_CONFIG = r"swr\.SWRConfig"
QUERY = r"(?:@tanstack/)?react-query\.use(?:Suspense)?(?:Infinite)?Query"
QUERY_CLIENT = r"(?:@tanstack/)?react-query\.QueryClient"
