"""Checks the URLs of Redis and PostgreSQL, and passes them to Dagster's processes in environment variables.

A URL may hold a password, so it is never printed or written to a file.
"""

import os
from importlib.util import find_spec
from typing import Annotated
from urllib.parse import SplitResult, urlsplit

from typer import Option

from pipeline.errors import InputError, UsageError

CLUSTER, BROKER, DATABASE = "CODELAKE_CLUSTER", "CODELAKE_BROKER_URL", "CODELAKE_DATABASE_URL"
TIMEOUT_SECONDS = 10

BrokerOption = Annotated[
    str | None, Option("--broker", envvar=BROKER, metavar="URL", help="Redis, as redis://:PASSWORD@HOST:6379/0.")
]
DatabaseOption = Annotated[
    str | None,
    Option("--database", envvar=DATABASE, metavar="URL", help="PostgreSQL, as postgresql://USER:PASSWORD@HOST/NAME."),
]

_EXTRA = ("dagster_celery", "dagster_postgres", "psycopg2", "redis")
_DRIVER = "postgresql+psycopg2"  # SQLAlchemy's default is another, which Dagster does not install


def join_cluster(broker: str | None, database: str | None) -> None:
    """Check that both servers answer, and set the environment that makes later child processes use them."""
    if not all(map(find_spec, _EXTRA)):
        raise UsageError("several machines need the extra `cluster`: run `pip install 'codelake[cluster]'`")
    redis = _parse(broker, "--broker", BROKER, ("redis", "rediss"))
    postgres = _parse(database, "--database", DATABASE, ("postgresql", "postgres", _DRIVER))
    if redis.path.strip("/") and not redis.path[1:].isdecimal():
        raise UsageError("the --broker URL must end in the number of a Redis database, such as /0")
    if redis.scheme == "rediss" and "ssl_cert_reqs" not in redis.query:  # Celery would accept any certificate
        redis = redis._replace(query=f"{redis.query}&ssl_cert_reqs=required".lstrip("&"))
    _reach_redis(redis)
    _reach_postgres(postgres)
    for name in [name for name in os.environ if name.startswith("CELERY_")]:
        del os.environ[name]  # another program's, which Celery would prefer to our settings
    os.environ |= {CLUSTER: "1", BROKER: redis.geturl(), DATABASE: postgres._replace(scheme=_DRIVER).geturl()}


def _parse(text: str | None, flag: str, variable: str, schemes: tuple[str, ...]) -> SplitResult:
    if not text:
        raise UsageError(f"a cluster needs a {schemes[0]}:// URL: give {flag}, or set {variable}")
    try:
        url = urlsplit(text.strip())
        # With a stray separator in it, part of a password would be taken for the host, and shown.
        is_whole = text.count("@") == min(url.netloc.count("@"), 1) and not url.fragment
        if is_whole and url.scheme in schemes and url.hostname and url.port != 0:
            return url
    except ValueError:
        pass
    raise UsageError(
        f"the {flag} URL cannot be read: write {schemes[0]}://USER:PASSWORD@HOST:PORT/DATABASE,"
        " with any @ / ? # [ ] in the password percent-encoded"
    )


def _reach_redis(url: SplitResult) -> None:
    import redis

    try:
        with redis.Redis.from_url(url.geturl(), socket_timeout=TIMEOUT_SECONDS) as client:
            client.ping()
    except (redis.RedisError, TypeError, ValueError) as error:  # the last two for an option in the URL
        raise _unreachable("Redis", url, error, "--broker") from None


def _reach_postgres(url: SplitResult) -> None:
    import psycopg2

    try:
        psycopg2.connect(url._replace(scheme="postgresql").geturl(), connect_timeout=TIMEOUT_SECONDS).close()
    except psycopg2.OperationalError as error:
        raise _unreachable("PostgreSQL", url, error, "--database") from None
    except (psycopg2.Error, ValueError):  # its message would quote the URL
        raise UsageError("the --database URL cannot be read: check its options, and write any % as %25") from None


def _unreachable(server: str, url: SplitResult, error: Exception, flag: str) -> InputError:
    cause = " ".join(str(error).partition("\n")[0].rpartition("failed: ")[2].split()).rstrip(".")
    return InputError(f"cannot use {server} at {url.netloc.rpartition('@')[2]} ({cause}): check {flag} and the server")
