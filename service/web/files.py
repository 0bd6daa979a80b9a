"""Files sent to the API, in any format that the command line reads."""

import io
import re
from typing import IO

from flask import Request, abort, request

from kg.readers import Layout, Source, upload

_EXTENSIONS = {
    "application/fhir+json": ".json",
    "application/json": ".json",
    "application/fhir+ndjson": ".ndjson",
    "application/x-ndjson": ".ndjson",
    "application/jsonl": ".jsonl",
    "x-application/hl7-v2+er7": ".hl7",
    "application/hl7-v2": ".hl7",
    "text/csv": ".csv",
    "text/tab-separated-values": ".tsv",
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet": ".xlsx",
    "application/zip": ".zip",
}
_MORE = re.compile(rb'\A\[\s*\{|[{,]\s*"resourceType"\s*:')  # inside a string, the quotes would be escaped


class InMemory(Request):
    """Werkzeug would spool a form's files to the system's temporary folder."""

    def _get_file_stream(self, *_: object, **__: object) -> IO[bytes]:
        return io.BytesIO()


def sent_files() -> list[Source] | None:
    """The request's files; None if it has none, or only JSON of one plain record."""
    if request.mimetype == "multipart/form-data":
        parts = [part for _, part in request.files.items(multi=True) if part.filename]
        return [upload(part.filename or "", part.read()) for part in parts] or abort(400, "the form has no file")
    if name := request.args.get("name"):
        return [upload(name, request.get_data())]
    if request.mimetype in _EXTENSIONS and (request.mimetype != "application/json" or _is_more_than_a_record()):
        return [upload(f"body{_EXTENSIONS[request.mimetype]}", request.get_data())]
    return None


def _is_more_than_a_record() -> bool:
    return bool(_MORE.search(request.get_data().removeprefix(b"\xef\xbb\xbf").lstrip()))


def sent_layout() -> Layout:
    return Layout.parse(request.args.getlist("column"), request.args.get("dates"))
