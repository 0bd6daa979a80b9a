"""Which format a file has: by how it begins where that is certain, else by its extension."""

import json
import re

from kg.readers.files import Source
from kg.readers.layout import Layout
from kg.readers.limits import ReportError

EXTENSIONS = {
    "": "text", ".txt": "text", ".text": "text", ".csv": "table", ".tsv": "table", ".tab": "table", ".psv": "table",
    ".xlsx": "xlsx", ".xlsm": "xlsx", ".hl7": "hl7", ".oru": "hl7", ".json": "json", ".jsonl": "lines",
    ".ndjson": "lines", ".pdf": "pdf", ".docx": "docx", ".rtf": "rtf", ".html": "html", ".htm": "html", ".xml": "xml",
    ".zip": "zip",
}  # fmt: skip
_SIGNATURES = re.compile(
    r"[\s\x0b]*(?:(?P<pdf>%PDF-)|(?P<rtf>\{\\rtf)|(?P<hl7>(?:MSH|FHS|BHS)[^\w\s][^\w\s]{4}))", re.ASCII
)
_JSON = re.compile(r'\s*(?:\[\s*)?\{\s*"[^"\n]+"\s*:')
_ADVICE = {
    ".xls": "save it as .xlsx",
    ".ods": "save it as .xlsx",
    ".doc": "save it as .docx",
    ".odt": "save it as .docx",
    **dict.fromkeys((".gz", ".tar", ".tgz", ".7z", ".rar"), "unpack it first"),
    **dict.fromkeys((".png", ".jpg", ".jpeg", ".tif", ".tiff"), "a scan needs OCR first"),
}


def format_of(source: Source, layout: Layout) -> str:
    with source.open() as file:
        data = file.read(4096)
    head = data.decode(json.detect_encoding(data), errors="ignore")
    if signed := _SIGNATURES.match(head):
        return signed.lastgroup or ""
    if not (kind := EXTENSIONS.get(source.suffix)):
        advice = _ADVICE.get(source.suffix) or f"the formats are {', '.join(filter(None, EXTENSIONS))}"
        raise ReportError(f"can't read {source.suffix} files; {advice}")
    # Many patients' reports must not be read as one, as Excel's "Unicode text" or a pipe of JSON Lines would be.
    if kind == "text" and _JSON.match(head):
        return "json"
    if kind == "lines" and re.match(r"\s*(?:\[\s*\{|\{ *[\r\n]\s*\")", head):  # a list, or an indented object
        return "json"
    if kind == "text" and _has_header(head, layout):
        return "table"
    return kind


def _has_header(head: str, layout: Layout) -> bool:
    """Whether one of the first lines is all names of columns, among them the id's and the text's."""
    for line in head.splitlines()[:5]:
        if len(names := re.split("[\t,;|]", line)) > 1 and ":" not in line:
            found = layout.candidates(names)
            if "id" in found and "text" in found:
                return True
    return False


def reading_order(name: str) -> tuple[bool, str]:
    """By name, except that the files of a FHIR bulk export which reports refer to come first."""
    return not re.search(r"(?:patient|practitioner|observation|binary)[^/]*\.ndjson$", name, re.IGNORECASE), name
