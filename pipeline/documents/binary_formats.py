"""Reads the text of PDF, DOCX and PPTX files. It runs in a child process, within limits on CPU time and memory."""

import io
import re
import resource
import unicodedata
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from extractors.text import MalformedError
from pipeline.documents.text import Text, limited

MAX_CPU_SECONDS = 120
MAX_MEMORY = 2 * 2**30
MAX_UNPACKED = 512 * 2**20
MAX_RATIO, RATIO_FROM = 100, 32 * 2**20  # small files may well shrink more

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"  # Office's wrapper for an encrypted file, and its format before 2007
_ENCRYPTED = "encrypted: save a copy without the password"
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_NOISE = re.compile("[\0\x02\xad\ufffe\ud800-\udfff]")  # with PDFium's marks for a hyphen at a line's end


def _pages(data: bytes) -> Iterator[str]:
    import pypdfium2 as pdfium

    try:
        pdf = pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise MalformedError(_ENCRYPTED) from error
        raise
    has_text = has_images = False
    for page in pdf:
        text = page.get_textpage().get_text_range()
        has_text = has_text or bool(text.strip())
        has_images = has_images or (not has_text and any(page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE])))
        page.close()
        yield text
    if has_images and not has_text:
        raise MalformedError("scanned: its pages are images without text; run OCR on it")


def _paragraphs(data: bytes) -> Iterator[str]:
    """In the file's order, with those of tables and text boxes, and with tracked changes accepted."""
    import docx
    from docx.opc.constants import RELATIONSHIP_TYPE
    from docx.oxml import parse_xml
    from docx.oxml.ns import qn

    document = docx.Document(_checked_archive(data))
    notes = (RELATIONSHIP_TYPE.FOOTNOTES, RELATIONSHIP_TYPE.ENDNOTES)
    parts = [parse_xml(link.target_part.blob) for link in document.part.rels.values() if link.reltype in notes]
    for root in (document.element, *parts):
        for copy in list(root.iter("{*}Fallback", qn("w:moveFrom"), qn("w:del"))):
            copy.clear()
        for paragraph in root.iter(qn("w:p")):
            runs = (run for run in paragraph.iter(qn("w:r")) if next(run.iterancestors(qn("w:p"))) is paragraph)
            yield "".join(run.text for run in runs)


def _slides(data: bytes) -> Iterator[str]:
    import pptx

    for slide in pptx.Presentation(_checked_archive(data)).slides:
        notes = slide.notes_slide.notes_text_frame if slide.has_notes_slide else None
        yield "\n\n".join(filter(None, [*_shape_texts(slide.shapes), notes.text if notes else ""]))


def _shape_texts(shapes: Iterable[Any]) -> Iterator[str]:
    for shape in shapes:
        if shape.has_text_frame:
            yield shape.text_frame.text
        elif getattr(shape, "has_table", False):
            yield "\n".join(" | ".join(cell.text for cell in row.cells) for row in shape.table.rows)
        else:
            yield from _shape_texts(getattr(shape, "shapes", ()))


def _checked_archive(data: bytes) -> io.BytesIO:
    if data.startswith(_COMPOUND_FILE):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise MalformedError(_ENCRYPTED)
        raise MalformedError("in Office's format from before 2007: save it again as .docx or .pptx")
    unpacked = sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist())
    if unpacked > min(MAX_UNPACKED, max(RATIO_FROM, MAX_RATIO * len(data))):
        raise MalformedError(f"archive bomb: {len(data):,} bytes would unpack to {unpacked:,}")
    return io.BytesIO(data)


_READERS = {"pdf": ("page", _pages), "docx": ("paragraph", _paragraphs), "pptx": ("slide", _slides)}


def _cleaned(texts: Iterable[str]) -> Iterator[str]:
    for text in texts:
        spelled = _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), _NOISE.sub("", text))
        yield spelled.replace("\r\n", "\n").replace("\v", "\n") + "\n\n" if spelled.strip() else ""


def read_packed(kind: str, data: bytes, max_characters: int) -> Text:
    """Call this only in a child process: it lowers the limits of the process that it runs in."""
    _limit_this_process()
    unit, reader = _READERS[kind]
    try:
        return Text.joined(unit, enumerate(_cleaned(limited(reader(data), max_characters)), 1))
    except (MalformedError, ImportError):
        raise
    except MemoryError as error:
        raise MalformedError("a bomb: reading it reached the limit on memory") from error
    except Exception as error:  # the parsers raise errors of every family
        raise MalformedError(f"corrupt, or no {kind.upper()} file: {' '.join(str(error).split())[:120]}") from error


def _limit_this_process() -> None:
    limits = {resource.RLIMIT_CPU: MAX_CPU_SECONDS, resource.RLIMIT_AS: MAX_MEMORY, resource.RLIMIT_CORE: 0}
    for kind, limit in limits.items():
        with suppress(
            ValueError, OSError
        ):  # a lower one is in force, or the system refuses it, as macOS does RLIMIT_AS
            resource.setrlimit(kind, (limit, resource.getrlimit(kind)[1]))
