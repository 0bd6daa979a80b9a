"""Files and folders in, reports out. Whatever can't be read comes out as a `Failure`, and the rest goes on."""

from kg.readers.files import Source, upload
from kg.readers.formats import EXTENSIONS
from kg.readers.layout import Layout
from kg.readers.limits import MAX_RECORD, MAX_REPORT, ReportError, ReportTooLarge, TooLarge
from kg.readers.records import Failure, as_report, checked_text
from kg.readers.sources import count_reports, read_reports

__all__ = [
    "EXTENSIONS",
    "MAX_RECORD",
    "MAX_REPORT",
    "Failure",
    "Layout",
    "ReportError",
    "ReportTooLarge",
    "Source",
    "TooLarge",
    "as_report",
    "checked_text",
    "count_reports",
    "read_reports",
    "upload",
]
