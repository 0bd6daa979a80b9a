"""Reading the TSV files that hold vocabulary and cues."""

import csv
import io
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from importlib.resources import files
from importlib.resources.abc import Traversable

from kg.decoding import decode
from kg.errors import KnowledgeError

Rows = Iterator[tuple[str, dict[str, str]]]

_NOTES = ("note", "notes", "comment", "comments", "remark", "remarks")  # columns for people


def shipped_tables(folder: str) -> list[Traversable]:
    tables = (files("kg.data.vocab") / folder).iterdir()
    return sorted((table for table in tables if table.name.endswith(".tsv")), key=lambda table: table.name)


def read_table(table: Traversable, required: str, allowed: Collection[str]) -> Rows:
    """Each row of a shipped table that is not empty, with its place for messages. Empty cells are left out."""
    text = table.read_text(encoding="utf-8-sig")
    return _named(table.name, enumerate(csv.reader(io.StringIO(text), delimiter="\t"), 1), required, allowed)


def read_own_table(table: Traversable, required: str, allowed: Collection[str]) -> Rows:
    """Like `read_table`, for one as a spreadsheet saves it: with another encoding or separator, a title, or notes."""
    try:
        text = unicodedata.normalize("NFC", decode(table.read_bytes())[0].replace("\0", ""))
    except OSError as error:
        raise KnowledgeError(f"{table.name}: can't be read: {error.strerror}") from error
    header = re.search(rf'(?im)(?:^|\r|([\t,;]))[ "]*{required}[ "]*([\t,;\r]|$)', text)
    separator = header and (header[1] or header[2].strip("\r")) or "\t"
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=True)
    try:
        lines = [(reader.line_num, [" ".join(cell.split()) for cell in cells]) for cells in reader]
    except csv.Error:
        raise KnowledgeError(f"{table.name} line {reader.line_num}: a quote is not closed, or not doubled") from None
    first = next((at for at, (_, cells) in enumerate(lines) if required in map(str.lower, cells)), 0)
    for place, row in _named(table.name, lines[first:], required, (*allowed, *_NOTES)):
        yield place, {name: value for name, value in row.items() if name not in _NOTES}


def _named(file: str, lines: Iterable[tuple[int, list[str]]], required: str, allowed: Collection[str]) -> Rows:
    rows = (line for line in lines if any(map(str.strip, line[1])))
    header = [name.strip().lower() for name in next(rows, (0, []))[1]]
    names = list(filter(None, header))
    if required not in names or not set(names) <= set(allowed) or len(set(names)) < len(names):
        raise KnowledgeError(
            f"{file}: the header must name its columns, each once, out of {', '.join(allowed)}, "
            f"with {required} among them; it has {', '.join(map(repr, names)) or 'none'}"
        )
    for number, cells in rows:
        place = f"{file} line {number}"
        row = {name: value for name, cell in zip(header, cells, strict=False) if (value := cell.strip())}
        if required not in row:
            raise KnowledgeError(f"{place}: no {required}")
        if "" in row or any(map(str.strip, cells[len(header) :])):
            raise KnowledgeError(f"{place}: a cell stands outside the named columns")
        yield place, row


def listed(cell: str | None) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, cell.split("|")))) if cell else ()
