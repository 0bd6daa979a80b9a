"""The cells of a workbook as text."""

import io
import re
from collections.abc import Iterator
from datetime import date
from typing import Any

from kg.readers.limits import TooLarge

Sheet = tuple[str, list[tuple[int, list[str]]]]  # its title, and its filled rows with their numbers

_MAX_CELLS = 5_000_000
_ESCAPE = re.compile("_x(00[01][0-9A-Fa-f]|005[Ff])_")  # a control character; Excel writes _x000D_ for each CR


def visible_sheets(data: bytes) -> list[Sheet]:
    from openpyxl import load_workbook

    book = load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
    return [(sheet.title, list(_rows(sheet))) for sheet in book.worksheets if sheet.sheet_state == "visible"]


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
