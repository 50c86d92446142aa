"""Turns a failed request into one line with its remedy.

A server's reply may quote the access key and the session token. So only its status and its error code are kept, and the
library's exception is never chained to ours.
"""

import os
import re

from pipeline.errors import DeniedError, StoreError

_STATUS = re.compile(r"status code: (\d{3})")
_CODE = re.compile(r"<Code>([\w.]{1,60})</Code>")
_BROKEN_AT_ONCE = re.compile(r"\bretries: 0,.*kind: (Interrupted|Timeout)", re.DOTALL)
_CREDENTIALS = {
    "s3": "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY",
    "gs": "GOOGLE_APPLICATION_CREDENTIALS",
    "az": "AZURE_STORAGE_ACCOUNT_NAME and AZURE_STORAGE_ACCOUNT_KEY",
}
_VARIABLES = {"s3": "AWS_", "gs": "GOOGLE_", "az": "AZURE_"}
_ENDPOINT = re.compile(r"AWS_ENDPOINT(_URL(_S3)?)?|AZURE_(STORAGE_)?ENDPOINT|GOOGLE_BASE_URL")
_AWS_SIGN_INS = (
    "AWS_ACCESS_KEY_ID",
    "AWS_WEB_IDENTITY_TOKEN_FILE",
    "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI",
    "AWS_CONTAINER_CREDENTIALS_FULL_URI",
    "AWS_SKIP_SIGNATURE",
)


def check_environment(url: str) -> None:
    """Refuse the values on which the library would panic, and credentials that it would look for in the wrong place."""
    for name, value in os.environ.items():
        if name.startswith(_VARIABLES[url[:2]]) and not name.endswith("SERVICE_ACCOUNT_KEY"):  # that one is JSON
            if value != value.strip():
                raise StoreError(f"{name} starts or ends with a space or a line break: remove that")
            if _ENDPOINT.fullmatch(name) and not re.fullmatch(r"https?://[!-~]+", value):
                raise StoreError(f"{name} is not a URL: write it like https://HOST:PORT, or unset it")
    # It would ask the machine's metadata service, also if that is turned off or a profile is meant.
    if not url.startswith("s3:") or any(map(os.environ.get, _AWS_SIGN_INS)):
        return
    if os.environ.get("AWS_PROFILE"):
        raise StoreError(
            'profiles are not read: put this one in the environment, with `eval "$(aws configure export-credentials'
            ' --format env)"`'
        )
    if os.environ.get("AWS_EC2_METADATA_DISABLED", "").lower() == "true":
        raise no_credentials(url)


def no_credentials(url: str) -> StoreError:
    return StoreError(f"there are no usable credentials for {url}: set {_CREDENTIALS[url[:2]]}")


def unusable_environment(url: str) -> StoreError:
    return StoreError(
        f"the {_VARIABLES[url[:2]]}* variables for {url} are incomplete, or one cannot be read: check"
        f" {_CREDENTIALS[url[:2]]}, and the others that are set"
    )


def no_conditional_writes(url: str) -> StoreError:
    return StoreError(
        f"the server of {url} lacks conditional writes (If-Match and If-None-Match), without which writers would"
        " overwrite each other: upgrade it, or keep the lake in a folder"
    )


def status_of(error: Exception) -> int:
    """The reply's HTTP status, or 0 if there was no reply."""
    return int(found[1]) if (found := _STATUS.search(str(error))) else 0


def lacks_bucket(error: Exception) -> bool:
    return _code(error) in ("NoSuchBucket", "ContainerNotFound")


def is_left_to_retry(error: Exception) -> bool:
    """obstore gives up on S3's `RequestTimeout`, whose status is 400, and on a broken conditional put or delete.

    MinIO closes a connection after each put that it refuses, which breaks the next request.
    """
    return _code(error) == "RequestTimeout" or bool(_BROKEN_AT_ONCE.search(str(error)))


def _code(error: Exception) -> str:
    return found[1] if (found := _CODE.search(str(error))) else ""


def explained(error: Exception, url: str, action: str) -> StoreError:
    """`action` is `read`, `list`, `write` or `delete`."""
    text, status = str(error), status_of(error)
    reply = f"{status} {_code(error)}".strip()
    if lacks_bucket(error):
        return StoreError(f"the bucket of {url} does not exist: create it, or check its name")
    if re.search(r"\bTokenRequest [({]|/latest/api/token in ", text):
        return no_credentials(url)
    if "Received redirect without LOCATION" in text or status == 301 or _code(error) == "AuthorizationHeaderMalformed":
        return StoreError(f"the bucket of {url} is in another region: name that in AWS_REGION")
    if status in (401, 403) or _code(error) in ("ExpiredToken", "InvalidToken"):
        return DeniedError(
            f"access to {url} was denied ({reply}): check {_CREDENTIALS[url[:2]]}, and that they may {action} there"
        )
    if status == 501 and action == "write":
        return no_conditional_writes(url)
    if "source: BadScheme" in text:
        allow = "AZURE_ALLOW_HTTP" if url.startswith("az:") else "AWS_ALLOW_HTTP"
        return StoreError(f"the endpoint of {url} is not https: if that is meant, set {allow}=true")
    if status:
        return StoreError(f"cannot {action} {url} (the server answered {reply}): try again later")
    cause = "its certificate is not trusted" if "InvalidCertificate(" in text else "no answer"
    return StoreError(f"cannot reach the server of {url} ({cause}): check the network and the endpoint")
