"""Small tables as the bytes of a download, which a spreadsheet can open without running any of it."""

import csv
import io
from collections.abc import Mapping

from kg.exports.tables import Rows, write_csv, write_xlsx

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


def as_csv(rows: Rows) -> bytes:
    file = io.BytesIO()
    write_csv(rows, file)
    return file.getvalue()


def as_xlsx(sheets: Mapping[str, Rows]) -> bytes:
    file = io.BytesIO()
    write_xlsx(sheets, file)
    return file.getvalue()


def csv_rows(data: bytes) -> list[list[str]]:
    csv.field_size_limit(max(len(data), csv.field_size_limit()))
    return list(csv.reader(io.StringIO(data.decode(), newline="")))
