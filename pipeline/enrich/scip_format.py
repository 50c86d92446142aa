"""Decodes a SCIP file's protobuf messages, with only the fields that codelake reads."""

import gzip
import hashlib
import io
import zlib
from functools import cache
from pathlib import Path
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from google.protobuf.message import DecodeError

from pipeline.errors import InputError, LimitError

MAX_BYTES = 2**30
DEFINITION, IMPORT, FORWARD_DEFINITION = 0x1, 0x2, 0x40  # bits of `symbol_roles`

# Each field's number and type; `*` marks a repeated one. A document stays bytes until it is needed.
_MESSAGES = {
    "Index": {"metadata": (1, "Metadata"), "documents": (2, "*bytes")},
    "Metadata": {"project_root": (3, "string")},
    "Heading": {"relative_path": (1, "string")},
    "Document": {
        "relative_path": (1, "string"),
        "occurrences": (2, "*Occurrence"),
        "symbols": (3, "*Symbol"),
        "text": (5, "bytes"),
        "position_encoding": (6, "int32"),
    },
    "Occurrence": {
        "range": (1, "*int32"),
        "symbol": (2, "string"),
        "symbol_roles": (3, "int32"),
        "single_line": (8, "SingleLine"),
        "multi_line": (9, "MultiLine"),
    },
    "SingleLine": {"line": (1, "int32"), "start": (2, "int32"), "end": (3, "int32")},
    "MultiLine": {"line": (1, "int32"), "start": (2, "int32"), "end_line": (3, "int32"), "end": (4, "int32")},
    "Symbol": {"symbol": (1, "string"), "relationships": (4, "*Relationship")},
    "Relationship": {"symbol": (1, "string"), "is_implementation": (3, "bool")},
}


@cache
def message_types() -> dict[str, Any]:
    file = descriptor_pb2.FileDescriptorProto(name="scip", syntax="proto3")
    for name, fields in _MESSAGES.items():
        message = file.message_type.add(name=name)
        for field_name, (number, spelled) in fields.items():
            field, kind = message.field.add(name=field_name, number=number), spelled.lstrip("*")
            field.label = field.LABEL_REPEATED if spelled.startswith("*") else field.LABEL_OPTIONAL
            if kind in _MESSAGES:
                field.type, field.type_name = field.TYPE_MESSAGE, f".{kind}"
            else:
                field.type = getattr(field, f"TYPE_{kind.upper()}")
    return message_factory.GetMessages([file], descriptor_pool.DescriptorPool())


class ScipFile:
    def __init__(self, file: Path) -> None:
        self.file = file
        data = _read(file)
        self.digest = hashlib.sha256(data).hexdigest()
        index = self._parse("Index", data)
        if not index.HasField("metadata") or not index.documents:
            raise InputError(f"{file} is not a SCIP index, or has no documents: check the indexer's output")
        self.project_root: str = index.metadata.project_root
        self._documents = index.documents
        self.paths: list[str] = [self._parse("Heading", data).relative_path for data in index.documents]

    def document(self, position: int) -> Any:
        return self._parse("Document", self._documents[position])

    def _parse(self, message: str, data: bytes) -> Any:
        try:
            return message_types()[message].FromString(data)
        except DecodeError as error:
            raise InputError(f"{self.file} is not a SCIP index, or is truncated: make it again") from error


def span(occurrence: Any) -> tuple[int, int, int, int] | None:
    """Start line, start, end line and end, all from 0; None if the range is malformed."""
    if occurrence.HasField("single_line"):
        typed = occurrence.single_line
        return typed.line, typed.start, typed.line, typed.end
    if occurrence.HasField("multi_line"):
        typed = occurrence.multi_line
        return typed.line, typed.start, typed.end_line, typed.end
    match occurrence.range[:]:
        case [line, start, end]:
            return line, start, line, end
        case [line, start, end_line, end]:
            return line, start, end_line, end
    return None


def _read(file: Path) -> bytes:
    too_large = LimitError(f"{file} holds over {MAX_BYTES >> 20} MiB: index fewer projects at a time")
    try:
        if file.stat().st_size > MAX_BYTES:
            raise too_large
        if not file.is_file():
            raise InputError(f"the SCIP index {file} is not a regular file")
        data = file.read_bytes()
        if data.startswith(b"\x1f\x8b"):
            with gzip.open(io.BytesIO(data)) as unpacked:
                data = unpacked.read(MAX_BYTES + 1)
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{file} is a damaged gzip file ({error}): make it again") from error
    except OSError as error:
        raise InputError(f"cannot read the SCIP index {file}: {error.strerror}") from error
    if len(data) > MAX_BYTES:
        raise too_large
    return data
