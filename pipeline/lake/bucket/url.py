"""Reads the URL of a lake in a bucket, and chooses the local folder that goes with it."""

import os
import re
import tempfile
from pathlib import Path

from pipeline.errors import InputError, UsageError
from pipeline.identity import key

LOCAL_FOLDER = "CODELAKE_LOCAL_FOLDER"
SQL_PROTOCOL = "lake"  # for DuckDB; not the cloud's own, which stays free for a user's other files

_SCHEMES = ("s3", "gs", "az")
_URL = re.compile(r"([A-Za-z][A-Za-z0-9+.-]+)://?(.*)", re.DOTALL)  # a `Path` keeps one slash of the two
_BUCKET = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{1,221}")
_SEGMENT = re.compile(r"(?!\.+$)[\w .,=+()!-]+")  # tools disagree about other characters, or read them as patterns
_ENDPOINTS = ("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "AZURE_STORAGE_ACCOUNT_NAME")


def bucket_url(location: str | os.PathLike[str]) -> str | None:
    """The URL in its normal form, or None for a folder. No error quotes the URL, which may hold a password."""
    found = _URL.fullmatch(os.fspath(location))
    if found is None:
        return None
    scheme, (bucket, *segments) = found[1].lower(), found[2].rstrip("/").split("/")
    if scheme not in _SCHEMES:
        raise UsageError(f"a lake cannot be at a {scheme}:// URL: name a folder, or use s3://, gs:// or az://")
    segments = list(filter(None, segments))
    if not _BUCKET.fullmatch(bucket) or not all(map(_SEGMENT.fullmatch, segments)):
        raise UsageError(
            f"the lake's URL cannot be read: write {scheme}://BUCKET/PREFIX with letters, digits and . _ - in the"
            " names, and give credentials in the cloud's environment variables"
        )
    return "/".join([f"{scheme}:/", bucket, *segments])


def local_folder(url: str) -> Path:
    """Makes the private folder on this machine for the lake's cache, drafts and mirrors."""
    if chosen := os.environ.get(LOCAL_FOLDER):
        top = Path(chosen).expanduser()
    elif cache := os.environ.get("XDG_CACHE_HOME"):
        top = Path(cache, "codelake")
    else:
        top = Path(tempfile.gettempdir(), f"codelake-{os.geteuid()}")
    name = f"{url.split('/')[2]}-{key(url, *(os.environ.get(name, '') for name in _ENDPOINTS))[:16]}"
    try:
        top.mkdir(0o700, parents=True, exist_ok=True)
        (top / name).mkdir(0o700, exist_ok=True)
        # In a folder that all can write to, another user may have made it first.
        if any(folder.lstat().st_uid != os.geteuid() for folder in ([top / name] if chosen else [top, top / name])):
            raise InputError(f"{top / name} belongs to another user: name a folder of your own in {LOCAL_FOLDER}")
    except OSError as error:
        raise InputError(f"cannot make {top / name} ({error.strerror}): name another in {LOCAL_FOLDER}") from error
    return (top / name).resolve()
