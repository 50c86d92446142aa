"""The HTTP client axios, its small clone redaxios, and its modules for Nuxt and NestJS."""

from pipeline.frameworks.machinery.framework import Framework
from pipeline.frameworks.machinery.http_clients import VERB, HttpClient, Request

_AXIOS = (
    r"(?:(?:axios|redaxios)(?:\.(?:create|Axios|AxiosInstance|AxiosStatic))?"
    r"|@nuxtjs/axios\.NuxtAxiosInstance|@nuxt[\w/.-]*\.\$axios|@nestjs/axios\.HttpService(?:\.axiosRef)?)"
)

CLIENT = HttpClient(
    [
        Request(rf"{_AXIOS}\.\$?{VERB}(?:Form)?"),
        Request(rf"{_AXIOS}(?:\.request)?", url="0.url 0", method="0.method 1.method"),
    ],
    makers=(".create", ".Axios"),
    base_url="0.baseURL",
    own_base_url="0.baseURL 1.baseURL",
)

FRAMEWORK = Framework(packages="axios redaxios @nuxt @nestjs/axios", declarations=[CLIENT])
