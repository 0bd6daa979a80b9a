"""A table that gives reports a value each, such as a gold label or an image: CSV, TSV or XLSX."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from kg.readers import values
from kg.readers.delimited import SEPARATORS, delimited_rows
from kg.readers.files import Source
from kg.readers.layout import Layout, name_key
from kg.readers.limits import MAX_DOCUMENT, ReportError
from kg.readers.records import Failure
from kg.readers.tables import FOOTER, HEAD, KEPT_AS_TEXT, Rows

_ANSWERS = ("none", "unknown", "-", "?")  # elsewhere these stand for no value


class Keyed(NamedTuple):
    place: str  # for messages
    id: str
    value: str  # empty where the cell is
    source: str  # what a column of that name says, in small letters


class _Header(NamedTuple):
    row: int
    names: list[str]
    id: int
    value: int


def read_keyed(source: Source, columns: Sequence[str]) -> list[Keyed | Failure]:
    """`columns` are the names that the value's column may have, the best first. Beside the id alone, any will do."""
    try:
        for rows in _tables(source, columns):
            if header := _header(iter(rows), columns):
                return list(_body(source.name, rows, header))
        raise ReportError(f"none of its first {HEAD} rows is a header such as id,{columns[0]}")
    except UnicodeError:
        raise ReportError(f"{source.name}: not plain text; save it as CSV in UTF-8") from None
    except ReportError as error:
        raise type(error)(f"{source.name}: {error}") from None


def _tables(source: Source, columns: Sequence[str]) -> Iterator[list[tuple[int, list[str]]]]:
    data = source.read(MAX_DOCUMENT)
    if data.startswith(b"PK\3\4"):
        from kg.readers.workbook import sheets_of

        yield from (rows for _, rows in sheets_of(data))
        return
    headers = {each: _header(delimited_rows(source, each, strict=False), columns) for each in SEPARATORS}
    if ranks := {each: (header.row, -len(header.names)) for each, header in headers.items() if header}:
        yield list(delimited_rows(source, min(ranks, key=lambda each: ranks[each])))


def _header(rows: Rows, columns: Sequence[str]) -> _Header | None:
    for number, row in islice((each for each in rows if any(map(str.strip, each[1]))), HEAD):
        keys = [name_key(name) for name in row]
        named = next(filter(None, ([at for at, key in enumerate(keys) if key == name_key(c)] for c in columns)), [])
        ids = Layout().candidates(["" if at in named else name for at, name in enumerate(row)]).get("id", [])
        ids = [at for at in ids if keys[at] == "id"] or ids or [at for at, key in enumerate(keys) if key == "report"]
        others = [at for at, key in enumerate(keys) if key and at not in ids]
        if ids and (named or len(others) == 1):
            if ids[1:] or named[1:]:
                rivals = " and ".join(row[at].strip() for at in (ids if ids[1:] else named))
                raise ReportError(f"the columns {rivals} could each be the one meant; keep one of them")
            return _Header(number, keys, ids[0], (named or others)[0])
    return None


def _body(name: str, rows: Sequence[tuple[int, list[str]]], header: _Header) -> Iterator[Keyed | Failure]:
    width = len(header.names)
    for number, row in rows:
        if number <= header.row or not any(map(str.strip, row)) or list(map(name_key, row)) == header.names:
            continue
        cells = [_unquoted(cell) for cell in row] + [""] * width
        place, value = f"{name} row {number}", cells[header.value]
        if FOOTER.fullmatch(cells[header.id]):
            continue
        try:
            if any(cells[width:]):
                raise ReportError("more cells than the header has; text that holds the separator must be in quotes")
            if not (key := values.identifier("id", cells[header.id])):
                raise ReportError("no id")
        except ReportError as error:
            yield Failure(place, str(error))
            continue
        origin = cells[header.names.index("source")].lower() if "source" in header.names else ""
        yield Keyed(place, key, "" if values.missing(value) and value.lower() not in _ANSWERS else value, origin)


def _unquoted(cell: str) -> str:
    kept = KEPT_AS_TEXT.fullmatch(cell := cell.strip())
    return (kept[1] or kept[2] or "") if kept else cell
