"""XLSX: every visible sheet that has a header."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from functools import partial
from typing import Any

from openpyxl import load_workbook

from kg.readers.files import Source
from kg.readers.layout import Layout
from kg.readers.limits import MAX_WORKBOOK, ReportError, TooLarge
from kg.readers.records import Placed
from kg.readers.tables import HEAD, find_header, no_header, read_table
from kg.readers.zips import check_package

_MAX_CELLS = 5_000_000
_ESCAPE = re.compile("_x(00[01][0-9A-Fa-f]|005[Ff])_")  # a control character; Excel writes _x000D_ for each CR


def read_workbook(source: Source, layout: Layout) -> Placed:
    data = source.read(MAX_WORKBOOK)
    check_package(data, "XLSX")
    heads: list[list[str]] | None = []
    for title, rows in sheets_of(data):
        if header := find_header(iter(rows), layout):
            heads = None
            try:
                yield from read_table(f"{source.name} sheet {title} row", partial(iter, rows), header, layout)
            except ReportError as error:
                yield f"{source.name} sheet {title}", error
        elif heads is not None:
            heads += (row for _, row in rows[:HEAD])
    if heads:
        raise no_header(heads, layout)


def sheets_of(data: bytes) -> Iterator[tuple[str, list[tuple[int, list[str]]]]]:
    with _reading():
        book = load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
    for sheet in book.worksheets:
        if sheet.sheet_state == "visible":
            with _reading():
                rows = list(_rows(sheet))
            yield sheet.title, rows


def _rows(sheet: Any) -> Iterator[tuple[int, list[str]]]:
    sheet.reset_dimensions()  # some programs state a wrong size, and rows past it would be lost
    cells = 0
    for number, row in enumerate(sheet.iter_rows(), 1):
        if (cells := cells + (len(row) or 1)) > _MAX_CELLS:
            raise TooLarge(f"a sheet has more than {_MAX_CELLS:,} cells; save it as CSV")
        if any(texts := [_text(cell) for cell in row]):
            yield number, texts


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, str):
        return _ESCAPE.sub(lambda found: chr(int(found[1], 16)), value) if "_x" in value else value
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, int | float) and not isinstance(value, bool) and value % 1 == 0:
        if abs(value) >= 1e15:
            return f"{value:E}"  # Excel keeps 15 digits, so such an id is refused as rounded
        # An id of 004417 is often the number 4417, shown with zeros.
        return str(int(value)).zfill(len(cell.number_format) if set(cell.number_format) == {"0"} else 0)
    return "" if value is None else str(value)


@contextmanager
def _reading() -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which hold no data
            yield
    except ReportError:
        raise
    except Exception:  # the library passes on whatever its zip and XML parsers raise
        raise ReportError("not an XLSX workbook, or a damaged one") from None
