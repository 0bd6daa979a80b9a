"""How large an input may be, and the errors for one that is no report."""

from kg.errors import PathKGError

MAX_REPORT = 1_000_000  # characters
MAX_RECORD = 8 * MAX_REPORT  # bytes in a text file, a line, a message or a request: room for encodings and escapes
MAX_DOCUMENT = 50_000_000  # bytes in a PDF, DOCX or RTF file, pictures included, or in one item of a JSON file
MAX_WORKBOOK = 200_000_000  # bytes that a workbook or a DOCX file unpacks to
MAX_UNPACKED = 2_000_000_000  # bytes that a zip file unpacks to, with those inside it
MAX_RATIO = 200  # times its own size that a zip file may unpack to, once past MAX_DOCUMENT
MAX_MEMBERS = 200_000  # files in a zip file
MAX_ZIPS = 3  # zip files inside each other
MAX_DEPTH = 100  # levels of JSON, XML or folders
MAX_VALUES = 500_000  # in one JSON item or HL7 message
MAX_INDEX = 300_000_000  # bytes of FHIR resources that are held because reports may refer to them
MAX_ID = 256


class ReportError(PathKGError):
    """A record is no report. The message never quotes the record."""


class TooLarge(ReportError):
    """An input is past one of the limits."""


class ReportTooLarge(TooLarge):
    def __str__(self) -> str:
        return f"larger than a report may be ({MAX_REPORT:,} characters)"


class TooDeep(ReportError):
    def __str__(self) -> str:
        return f"nested more than {MAX_DEPTH} levels deep"
