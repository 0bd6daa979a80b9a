"""What makes a record a report, whichever way it came in."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from kg.errors import PathKGError
from kg.model import Report

MAX_REPORT = 1_000_000  # characters
MAX_RECORD = 8 * MAX_REPORT  # bytes in a file, a line or a request: room for any encoding and for escapes
MAX_ID = 256

_KEYS = ("id", "text", "patient", "date")
_DATES = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")  # each can be read in one way only
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")
_SURROGATE = re.compile("[\ud800-\udfff]")


class ReportError(PathKGError):
    """A record is no report. The message never quotes the record."""


class ReportTooLarge(ReportError):
    def __str__(self) -> str:
        return f"larger than a report may be ({MAX_REPORT:,} characters)"


class Failure(NamedTuple):
    source: str  # a file, a line of one, or a report's id
    cause: str

    def __str__(self) -> str:
        return f"{self.source}: {self.cause}"


Placed = Iterator[tuple[str, Report | ReportError]]  # what a format yields: each record with its place, for messages


def as_report(record: object) -> Report:
    """The report that a JSON object describes. Its keys may have any letter case, and others are ignored."""
    if not isinstance(record, dict):
        raise ReportError('expected an object with "id" and "text"')
    known = [(name, value) for key, value in record.items() if (name := key.strip().lower()) in _KEYS]
    values = dict(known)
    if len(values) < len(known):
        raise ReportError("a key is given twice, in different letter case")
    report_id = _identifier("id", values.get("id"))
    if report_id is None:
        raise ReportError('no "id"')
    text = checked_text(values.get("text"))
    if not text.strip():
        raise ReportError("the text is empty")
    return Report(report_id, text, _identifier("patient", values.get("patient")), _date(values.get("date")))


def checked_text(text: object) -> str:
    if not isinstance(text, str):
        raise ReportError('no "text"' if text is None else '"text" must be a string')
    if len(text) > MAX_REPORT:
        raise ReportTooLarge
    if not text.isascii() and _SURROGATE.search(text):
        raise ReportError("the text is not valid Unicode")
    return text


def _identifier(key: str, value: object) -> str | None:
    if value is None:
        return None
    if not isinstance(value, str | int) or isinstance(value, bool):
        raise ReportError(f'"{key}" must be a string or a whole number')
    name = str(value).strip()
    if len(name) > MAX_ID or _UNPRINTABLE.search(name):
        raise ReportError(f'"{key}" must be one line of at most {MAX_ID} printable characters')
    return name or None


def _date(value: object) -> str | None:
    if value is None or not (written := str(value).strip()):
        return None
    with suppress(ValueError):
        return datetime.fromisoformat(written).date().isoformat()
    for form in _DATES:
        with suppress(ValueError):
            return datetime.strptime(re.sub(r"[-/., ]+", " ", written), form).date().isoformat()
    raise ReportError('"date" is no day, or could have day or month first; write it in ISO 8601, as 2024-03-01')
