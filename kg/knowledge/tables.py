"""Reading the TSV files that hold vocabulary and cues."""

import csv
import io
from collections.abc import Collection, Iterator
from importlib.resources import files
from importlib.resources.abc import Traversable

from kg.errors import KnowledgeError


def shipped_tables(folder: str) -> list[Traversable]:
    tables = (files("kg.data.vocab") / folder).iterdir()
    return sorted((table for table in tables if table.name.endswith(".tsv")), key=lambda table: table.name)


def read_table(table: Traversable, required: str, allowed: Collection[str]) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row that is not empty, with its place for messages. Empty cells are left out."""
    try:
        text = table.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeDecodeError) as error:
        raise KnowledgeError(f"{table.name}: can't be read as UTF-8 text: {error}") from error
    reader = csv.reader(io.StringIO(text), delimiter="\t")
    rows = (cells for cells in reader if any(map(str.strip, cells)))
    header = [name.strip().lower() for name in next(rows, [])]
    names = list(filter(None, header))
    if required not in names or not set(names) <= set(allowed) or len(set(names)) < len(names):
        raise KnowledgeError(
            f"{table.name}: the first line must name tab-separated columns, each once, out of {', '.join(allowed)}, "
            f"with {required} among them; it has {', '.join(map(repr, names)) or 'none'}"
        )
    for cells in rows:
        place = f"{table.name} line {reader.line_num}"
        row = {name: value for name, cell in zip(header, cells, strict=False) if (value := cell.strip())}
        if required not in row:
            raise KnowledgeError(f"{place}: no {required}")
        if "" in row or any(map(str.strip, cells[len(header) :])):
            raise KnowledgeError(f"{place}: a cell stands outside the named columns")
        yield place, row


def listed(cell: str | None) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, cell.split("|")))) if cell else ()
