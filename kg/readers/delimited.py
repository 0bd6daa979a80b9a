"""CSV and TSV, with whichever separator makes the header readable."""

import csv
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice

from kg.readers.files import Source
from kg.readers.layout import Layout
from kg.readers.limits import MAX_RECORD, MAX_VALUES, ReportError, ReportTooLarge, TooLarge
from kg.readers.records import Placed
from kg.readers.tables import HEAD, Header, Rows, find_header, no_header, read_table

SEPARATORS = ",;\t|"


def read_delimited(source: Source, layout: Layout) -> Placed:
    headers: dict[str, Header] = {}
    heads: list[list[str]] = []
    for separator in SEPARATORS:
        head: list[tuple[int, list[str]]] = []
        with suppress(_BadQuotes):
            filled = (row for row in delimited_rows(source, separator, strict=False) if any(map(str.strip, row[1])))
            head += ((number, [cell[:200] for cell in row[:1000]]) for number, row in islice(filled, HEAD))
        heads += (row for _, row in head)
        if header := find_header(iter(head), layout):
            headers[separator] = header
    if not headers:
        raise no_header(heads, layout) if heads else ReportError("the file holds no reports")
    separator = min(headers, key=lambda each: (headers[each].row, -len(headers[each].columns)))
    header, place = headers[separator], f"{source.name} row"
    try:  # it goes through all the rows before it gives a report
        yield from read_table(place, partial(delimited_rows, source, separator), header, layout)
    except _BadQuotes:
        plain = partial(delimited_rows, source, separator, quoted=False)
        if separator in ",;" or not all(_is_whole(row, header) for number, row in plain() if number > header.row):
            raise
        yield from read_table(place, plain, header, layout)


def _is_whole(row: list[str], header: Header) -> bool:
    """Databases write tabs and bars without quoting, so that a text may well open with a quotation."""
    cut_off = any(cell.startswith('"') and cell.count('"') % 2 for cell in row)
    return not row or (len(row) == len(header.names) and not cut_off)


class _BadQuotes(ReportError):
    pass


def delimited_rows(source: Source, separator: str, strict: bool = True, quoted: bool = True) -> Rows:
    csv.field_size_limit(max(2 * MAX_RECORD, csv.field_size_limit()))
    number = size = 0

    def lines() -> Iterator[str]:
        nonlocal size
        while line := file.readline(MAX_RECORD + 1):
            size += len(line)
            if size > MAX_RECORD:
                raise TooLarge(f"row {number + 1} is {ReportTooLarge()}, or a quote in it is never closed")
            if len(line) > MAX_VALUES and line.count(separator) > MAX_VALUES:
                raise TooLarge(f"row {number + 1} has more than {MAX_VALUES:,} cells")
            yield line.replace("\0", "")  # fixed-width exports pad with these

    with source.text(newline="") as file:
        try:
            quote = '"' if quoted else None
            rows = csv.reader(
                lines(), delimiter=separator, quotechar=quote, strict=strict, skipinitialspace=separator != "\t"
            )
            for number, row in enumerate(rows, 1):
                size = 0
                yield number, row
        except csv.Error:
            # An unclosed quote would put the next patients' rows into this report.
            raise _BadQuotes(
                f'row {number + 1} has a quote that is not closed, or one inside quotes that is not doubled ("")'
            ) from None
