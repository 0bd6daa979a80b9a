"""XLSX: every visible sheet that has a header."""

from functools import partial

from kg.readers.documents import parsed
from kg.readers.files import Source
from kg.readers.layout import Layout
from kg.readers.limits import MAX_WORKBOOK, ReportError
from kg.readers.records import Placed
from kg.readers.sheets import Sheet
from kg.readers.tables import HEAD, find_header, no_header, read_table


def read_workbook(source: Source, layout: Layout) -> Placed:
    heads: list[list[str]] | None = []
    for title, rows in sheets_of(source.read(MAX_WORKBOOK)):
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


def sheets_of(data: bytes) -> list[Sheet]:
    sheets: list[Sheet] = parsed(data, "xlsx")
    return sheets
