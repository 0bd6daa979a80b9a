"""The text of one document, be it a file or an attachment."""

import atexit
from typing import Any

from kg.children import Children, Limits, Stopped
from kg.readers.files import Source, decoded
from kg.readers.limits import MAX_DOCUMENT, MAX_RECORD, ReportError, ReportTooLarge, TooLarge
from kg.readers.records import Placed, from_fields

_LIMITS = Limits(seconds=20, megabytes=512, at_once=1)  # a small file can make a parser use any amount of either
_BYTES_A_SECOND = 1_000_000  # of a workbook, unpacked: it may hold any number of reports
_PARSERS = Children("kg.readers.parsers", _LIMITS)
atexit.register(_PARSERS.close)


def read_document(source: Source, kind: str) -> Placed:
    """One report, whose id is the file's name without its extension."""
    text = document_text(source.read(MAX_RECORD if kind in ("text", "html", "xml") else MAX_DOCUMENT), kind)
    yield source.name, from_fields({"id": source.stem, "text": text})


def document_text(data: bytes, kind: str) -> str:
    return decoded(data) if kind == "text" else str(parsed(data, kind))


def parsed(data: bytes, kind: str) -> Any:
    """What a child process makes of the file: its text, or of a workbook its sheets."""
    seconds = _LIMITS.seconds
    if kind in ("docx", "xlsx"):
        from kg.readers.zips import check_package

        size = check_package(data, kind.upper())
        seconds += size // _BYTES_A_SECOND if kind == "xlsx" else 0
    try:
        return _PARSERS.ask((kind, data), seconds)
    except Stopped as stopped:
        if stopped.timed_out:
            raise TooLarge(f"reading this {kind.upper()} takes more than {seconds} s") from None
        cause = f"is damaged, or reading it takes more than {_LIMITS.megabytes} MB of memory"
        raise TooLarge(f"this {kind.upper()} {cause}") from None


def attachment_text(data: bytes, media_type: str) -> str:
    """By what the bytes are, since senders' labels are often vague."""
    media_type, head = media_type.lower(), data[:1024].lstrip()
    if b"%PDF-" in head:
        return document_text(data, "pdf")
    if head.startswith(b"{\\rtf"):
        return document_text(data, "rtf")
    if head.startswith(b"PK\x03\x04"):
        return document_text(data, "docx")
    if len(data) > MAX_RECORD:
        raise ReportTooLarge
    for kind in ("html", "xml", "text"):
        if kind in (media_type or "text"):
            return document_text(data, kind)
    if "image" in media_type:
        raise ReportError("the attachment is a picture, with no text; it needs OCR first")
    raise ReportError("the attachment is not text, HTML, PDF, DOCX, RTF or an SDC form")
