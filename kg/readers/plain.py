"""A text file: one report, whose id is the file's name without its extension."""

from kg.readers.files import Source
from kg.readers.records import MAX_RECORD, Placed, ReportError, ReportTooLarge, as_report

_DOCUMENTS = ("%PDF-", "{\\rtf", "MSH|^", "FHS|^", "BHS|^")


def read_plain(source: Source) -> Placed:
    from bs4 import UnicodeDammit  # takes a twentieth of a second, which other formats need not pay

    with source.open() as file:
        data = file.read(MAX_RECORD + 1)
    if len(data) > MAX_RECORD:
        raise ReportTooLarge
    # A byte order mark wins over both encodings. Line ends stay as they are, because offsets index the file's text.
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup if data else ""
    if text is None or "\0" in text or text.startswith(_DOCUMENTS):
        raise ReportError("not plain text; save it as UTF-8 text")
    yield source.name, as_report({"id": source.stem, "text": text})
