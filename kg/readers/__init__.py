"""Files and folders in, reports out. Whatever can't be read comes out as a `Failure`, and the rest goes on."""

from kg.readers.files import Layout, Source, upload
from kg.readers.records import MAX_REPORT, Failure, ReportError, ReportTooLarge, as_report, checked_text
from kg.readers.sources import count_reports, read_reports

__all__ = [
    "MAX_REPORT",
    "Failure",
    "Layout",
    "ReportError",
    "ReportTooLarge",
    "Source",
    "as_report",
    "checked_text",
    "count_reports",
    "read_reports",
    "upload",
]
