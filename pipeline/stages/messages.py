"""What passes between a run and its extraction workers: messages that start with their length."""

import struct
from typing import IO

PARENT = "CODELAKE_PARENT"  # a variable with its id, since it may be dead before a worker can ask
_LENGTH = struct.Struct("<I")


def send(stream: IO[bytes], message: bytes) -> None:
    stream.write(_LENGTH.pack(len(message)) + message)
    stream.flush()


def receive(stream: IO[bytes]) -> bytes:
    header = stream.read(_LENGTH.size)
    length = _LENGTH.unpack(header)[0] if len(header) == _LENGTH.size else -1
    message = stream.read(max(length, 0))
    if len(message) != length:
        raise EOFError
    return message
