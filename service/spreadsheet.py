"""CSV that a spreadsheet can open without running any of it."""

import csv
import io
import re
from collections.abc import Iterable

_FORMULA = re.compile(r"(?![+-]?[0-9]+(?:\.[0-9]+)?\Z)\s*[=+@-]")


def as_csv(rows: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(map(_cell, row) for row in rows)
    return text.getvalue().encode()


def csv_rows(data: bytes) -> list[list[str]]:
    csv.field_size_limit(max(len(data), csv.field_size_limit()))
    return list(csv.reader(io.StringIO(data.decode(), newline="")))


def _cell(value: object) -> object:
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value
