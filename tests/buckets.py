"""moto's S3 server on loopback, behind a layer that records the requests and can make them fail."""

import contextlib
import logging
import threading
import uuid
from typing import NamedTuple

from werkzeug.serving import make_server
from werkzeug.wrappers import Request, Response

KEY, SECRET = "AKIDOFTHETEST", "s3cret-of-the-bucket"


class Sent(NamedTuple):
    method: str  # or LIST
    key: str
    size: int  # of the reply


def refusal(status, code):
    """Like S3's, it quotes the credentials."""
    return Response(f"<Error><Code>{code}</Code><AWSAccessKeyId>{KEY}</AWSAccessKeyId></Error>", status)


class Server:
    def __init__(self):
        from moto.moto_server.werkzeug_app import create_backend_app

        self._moto = create_backend_app("s3")
        self._one_at_a_time = threading.Lock()  # moto tests a put's condition and then stores, without a lock
        self.sent = []
        self.interfere = None  # is given the request and a function that passes it on, and may return the reply

    def __call__(self, environ, start_response):
        request = Request(environ)

        def forward():
            with self._one_at_a_time:
                return Response.from_app(self._moto, environ, buffered=True)

        reply = (self.interfere and self.interfere(request, forward)) or forward()
        is_listing = "list-type" in request.args
        key = request.args.get("prefix", "") if is_listing else request.path[1:].partition("/")[2]
        size = 0 if request.method == "HEAD" else len(reply.get_data())
        self.sent.append(Sent("LIST" if is_listing else request.method, key, size))
        return reply(environ, start_response)

    def new_bucket(self):
        name = f"graphs-{uuid.uuid4().hex[:12]}"
        assert self._moto.test_client().put(f"/{name}").status_code == 200
        return f"s3://{name}"

    @contextlib.contextmanager
    def recording(self):
        start, sent = len(self.sent), []
        yield sent
        sent += self.sent[start:]


@contextlib.contextmanager
def serving():
    """Yields the server, and the variables that lead to it."""
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    listener = make_server("127.0.0.1", 0, server := Server(), threaded=True)
    threading.Thread(target=listener.serve_forever, daemon=True).start()
    variables = {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{listener.port}",
        "AWS_ALLOW_HTTP": "true",
        "AWS_REGION": "us-east-1",
        "AWS_ACCESS_KEY_ID": KEY,
        "AWS_SECRET_ACCESS_KEY": SECRET,
    }
    try:
        yield server, variables
    finally:
        listener.shutdown()
