"""Rows as CSV, XLSX and Parquet. A spreadsheet that opens them runs none of their text."""

import codecs
import csv
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import IO, TYPE_CHECKING, Any

from kg.errors import PathKGError

if TYPE_CHECKING:
    import pandas

Rows = Iterable[Iterable[object]]
Columns = Mapping[str, type]  # each name with str, int, float or bool

_FORMULA = re.compile(r"(?![+-]?[0-9]+(?:\.[0-9]+)?\Z)\s*[=+@-]")
_SHEET_ROWS, _CELL_LENGTH = 1_048_576, 32_767  # Excel's limits
_ROW_GROUP = 20_000


def write_csv(rows: Rows, file: IO[bytes]) -> None:
    """The first row is the header. Text that looks like a formula gets a leading apostrophe."""
    csv.writer(codecs.getwriter("utf-8")(file)).writerows(map(_cell, row) for row in rows)


def write_xlsx(sheets: Mapping[str, Rows], file: IO[bytes], scratch: str | None = None) -> None:
    """A sheet for each name, whose first row is the header. Text is stored as text, so "007" and "=1+1" stay so."""
    from xlsxwriter import Workbook

    # Without a scratch folder it stays in memory, or the library would put report text in the system's own.
    options = {"constant_memory": True, "tmpdir": scratch} if scratch else {"in_memory": True}
    with Workbook(file, options | {"use_zip64": True}) as book:
        bold = book.add_format({"bold": True})
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            sheet.freeze_panes(1, 0)
            for number, row in enumerate(rows):
                if number == _SHEET_ROWS:
                    raise PathKGError(f"a sheet holds {_SHEET_ROWS:,} rows, and there are more; use CSV or Parquet")
                for column, value in enumerate(row):
                    if value is None:
                        continue
                    if isinstance(value, int | float):
                        sheet.write(number, column, value)
                    elif len(text := str(value)) > _CELL_LENGTH:
                        raise PathKGError(f"a cell holds {_CELL_LENGTH:,} characters, and one has more; use CSV")
                    elif text.startswith("<r>") and text.endswith("</r>"):  # the library takes this for its own markup
                        sheet.write_rich_string(number, column, text[0], text[1], text[2:])
                    else:
                        sheet.write_string(number, column, text, None if number else bold)
                    if not number:
                        sheet.set_column(column, column, max(12, len(str(value)) + 2))


def write_parquet(columns: Columns, rows: Rows, file: IO[bytes]) -> None:
    from pyarrow.parquet import ParquetWriter

    schema = _schema(columns)
    with ParquetWriter(file, schema, compression="zstd") as writer:
        for batch in _batches(schema, rows):
            writer.write_batch(batch)


def as_dataframe(columns: Columns, rows: Rows) -> pandas.DataFrame:
    """Whole numbers stay whole where some are missing."""
    import pandas
    import pyarrow

    table = pyarrow.Table.from_batches(_batches(schema := _schema(columns), rows), schema)
    frame: pandas.DataFrame = table.to_pandas(types_mapper={pyarrow.int64(): pandas.Int64Dtype()}.get)
    return frame


def as_text(text: str) -> str:
    """The text in a form that a spreadsheet doesn't take for a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def _schema(columns: Columns) -> Any:
    import pyarrow

    types = {str: pyarrow.string(), int: pyarrow.int64(), float: pyarrow.float64(), bool: pyarrow.bool_()}
    return pyarrow.schema({name: types[kind] for name, kind in columns.items()})


def _batches(schema: Any, rows: Rows) -> Iterator[Any]:
    import pyarrow

    rest = iter(rows)
    while group := list(islice(rest, _ROW_GROUP)):
        yield pyarrow.record_batch(list(zip(*group, strict=True)), schema=schema)


def _cell(value: object) -> object:
    if isinstance(value, str):
        return as_text(value)
    return int(value) if isinstance(value, float) and value.is_integer() else value
