"""Reports from the rows of a table. It is read twice, so a report's rows may lie anywhere and few are held."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from kg.model import Report
from kg.readers import values
from kg.readers.layout import Layout, heading, name_key
from kg.readers.limits import MAX_INDEX, MAX_REPORT, ReportError, ReportTooLarge, TooLarge
from kg.readers.records import Placed, attempt, from_fields, join_sections, rivals

Rows = Iterator[tuple[int, list[str]]]  # each with its number in the file

HEAD = 50  # filled rows among which the header must be
KEPT_AS_TEXT = re.compile(r"""="(.*)"|'([\d=+@-].*)""")  # how exports keep a spreadsheet from changing an id
FOOTER = re.compile(r"(?:grand )?total\b.*|\(?\d+ (?:rows?|records?|reports?)\b.*|[-=`]{3,}.*", re.IGNORECASE)
_PERSON = ("patient", "date", "sex", "age", "birth", "pathologist")
_CUT_BY_EXCEL = 32_767


class Header(NamedTuple):
    row: int
    names: list[str]
    columns: dict[str, list[int]]


class _Row(NamedTuple):
    number: int
    cells: dict[str, str]  # by field
    fault: str | None


def find_header(rows: Rows, layout: Layout) -> Header | None:
    """The first row that names both an id and a text."""
    for number, row in islice(((number, row) for number, row in rows if any(map(str.strip, row))), HEAD):
        columns = layout.candidates(row)
        if "id" in columns and "text" in columns:
            return Header(number, [name.strip() for name in row], columns)
    return None


def no_header(heads: Iterable[list[str]], layout: Layout) -> ReportError:
    """Says which column is missing. It quotes no cell, because a row that is no header holds report text."""
    found = max((layout.candidates(row) for row in heads), key=len, default={})
    lacking = [name for name in ("id", "text") if name not in found] or ["id", "text"]
    wanted = " or ".join(f"{name} column{_as_named(name, layout)}" for name in lacking)
    options = " ".join(f"--column {name}=NAME" for name in lacking)
    return ReportError(f"no {wanted} is named in the first {HEAD} rows; add a header row, or use {options}")


def _as_named(name: str, layout: Layout) -> str:
    return f' "{layout.named(name)[0]}"' if layout.named(name) else ""


def read_table(place: str, rows: Callable[[], Rows], header: Header, layout: Layout) -> Placed:
    """`place` is what stands before a row's number in a message."""
    table = _Table(rows, header, layout)
    last, order = table.survey()
    waiting: dict[str, list[_Row]] = {}
    held: Counter[str] = Counter()
    total = 0
    for row in table.rows():
        if not (key := row.cells["id"]):
            yield f"{place} {row.number}", ReportError(row.fault or "no id; write it in every row of a report")
            continue
        parts = waiting.setdefault(key, [])
        if held[key] <= 2 * MAX_REPORT:
            parts.append(row)
            held[key] += (size := len(row.cells["text"]) + 1)
            total += size + 500
        if total > MAX_INDEX:
            raise TooLarge("the rows of its reports lie too far apart; sort the table by id")
        if last[key] == row.number:
            size = held.pop(key)
            total -= size + 500 * len(waiting.pop(key))
            found = ReportTooLarge() if size > 2 * MAX_REPORT else attempt(_report, parts, order)
            yield f"{place} {parts[0].number}", found


class _Table:
    def __init__(self, rows: Callable[[], Rows], header: Header, layout: Layout) -> None:
        self._rows, self._header, self._layout = rows, header, layout
        keys = set(map(name_key, header.names))
        for name in layout.columns:
            if lost := [column for column in layout.named(name) if name_key(column) not in keys]:
                raise ReportError(f'no column is called "{lost[0]}"')
        self._columns = {name: self._settle(name, columns) for name, columns in header.columns.items()}

    def _body(self) -> Rows:
        names, width = self._header.names, len(self._header.names)
        first = self._header.columns["id"][0]
        for number, row in self._rows():
            if number > self._header.row and any(map(str.strip, row)):
                row = row + [""] * (width - len(row))
                # Exports that were joined, or printed by the page, repeat their header.
                if not row[first].endswith(names[first]) or [cell.strip("\ufeff ") for cell in row[:width]] != names:
                    yield number, row

    def _settle(self, name: str, columns: list[int]) -> list[int]:
        """Of several columns for one field, all but one must be empty or say the same, unless they are sections."""
        names = self._header.names
        if len(columns) == 1 or (name == "text" and self._layout.joins([names[at] for at in columns])):
            return columns
        filled: list[int] = []
        differ = False
        for _, row in self._body():
            filled += [at for at in columns if row[at].strip() and at not in filled]
            differ = differ or len({row[at].strip() for at in columns}) > 1
        if differ and len(filled) > 1 and not (name == "text" and self._layout.joins([names[at] for at in filled])):
            raise ReportError(rivals(name, [names[at] for at in sorted(filled)]))
        return sorted(filled) if differ else columns[:1]

    def survey(self) -> tuple[dict[str, int], str | None]:
        """Each report's last row, and the order of day and month if the dates show it."""
        last: dict[str, int] = {}
        orders: dict[str, int] = {}
        for row in self.rows():
            last[row.cells["id"]] = row.number
            for name in ("date", "birth"):
                if order := values.date_order(row.cells.get(name, "")):
                    orders.setdefault(order, row.number)
        if len(orders) > 1 and not self._layout.dates:
            raise ReportError(
                f"a date has the day first in row {orders['dmy']} and the month first in row {orders['mdy']}; "
                "write them all in one order"
            )
        return last, self._layout.dates or next(iter(orders), None)

    def rows(self) -> Iterator[_Row]:
        names, texts = self._header.names, self._columns["text"]
        width = max(at for at, name in enumerate(names) if name) + 1
        single = [(name, columns[0]) for name, columns in self._columns.items() if name != "text"]
        before: dict[str, str] = {}
        for number, row in self._body():
            cells = {name: row[at].strip() for name, at in single}
            for name in ("id", "patient"):
                if kept := KEPT_AS_TEXT.fullmatch(cells.get(name, "")):
                    cells[name] = kept[1] or kept[2] or ""
            cells["text"] = row[texts[0]] if len(texts) == 1 else join_sections({names[at]: row[at] for at in texts})
            if values.missing(cells["text"]) and cells["text"].strip("- "):
                cells["text"] = ""
            if FOOTER.fullmatch(cells["id"]) and not cells["text"].strip("-= "):
                continue
            if cells["id"] and values.missing(cells["id"]):  # or all the rows with NULL would be one report
                cells["id"], before = "", {}
            if not cells["id"] and _continues(cells, before):
                cells["id"] = before["id"]
            else:
                before = cells
            fault = None
            if any(map(str.strip, row[max(width, len(names)) :])):
                fault = "more cells than the header has; text that holds the separator must be in quotes"
            elif any(len(row[at]) == _CUT_BY_EXCEL for at in texts):
                fault = f"the text is {_CUT_BY_EXCEL:,} characters long, so a spreadsheet has cut it short"
            yield _Row(number, cells, fault)


def _continues(cells: dict[str, str], before: dict[str, str]) -> bool:
    """Whether a row without an id goes on with the report above, as under merged cells. Text alone can't show that."""
    if not before.get("id") or any(cells.get(name) not in ("", before.get(name)) for name in _PERSON if name in cells):
        return False
    if cells.get("line"):
        return cells["line"] not in ("0", "1")
    return any(before.get(name) and not cells[name] for name in ("patient", "date"))


def _report(rows: list[_Row], order: str | None) -> Report:
    if fault := next((row.fault for row in rows if row.fault), None):
        raise ReportError(fault)
    if len(rows) == 1 and not any(value.strip() for name, value in rows[0].cells.items() if name != "id"):
        raise ReportError("the text is empty; if this row goes on from the one above, that text must be in quotes")
    if len(rows) == 1 and not rows[0].cells.get("section"):
        return from_fields(rows[0].cells, order)
    parts = [row.cells for row in rows]
    _refuse_rivals(rows, order)
    first = {name: next((cells[name] for cells in parts if cells[name]), "") for name in parts[0]}
    return from_fields(first | {"text": _joined(parts)}, order)


def _refuse_rivals(rows: list[_Row], order: str | None) -> None:
    """Rows with one id are parts of one report, unless something shows that they are not."""

    def distinct(name: str) -> set[str]:
        return {row.cells[name] for row in rows if not values.missing(row.cells.get(name))}

    texts: dict[tuple[str, str], str] = {}
    statuses = {status.lower()[:4] for status in distinct("status")} - {"adde"}
    cause = None
    if len(distinct("patient")) > 1:
        cause = "different patients"
    elif len(statuses) > 1 and statuses & {"p", "prel", "c", "corr", "amen"}:
        cause = "different statuses, so they may be versions; keep only the one that stands"
    elif any(
        texts.setdefault((row.cells["line"], row.cells.get("section", "")), row.cells["text"]) != row.cells["text"]
        for row in rows
        if row.cells.get("line")
    ):
        cause = "different text under one line number"
    elif not (distinct("line") or distinct("section")) and len({values.day(d, order) for d in distinct("date")}) > 1:
        cause = "different dates, and no line or section column says that they are parts of one report"
    if cause:
        numbers = ", ".join(str(row.number) for row in rows[:5]) + (", …" if len(rows) > 5 else "")
        raise ReportError(f"rows {numbers} have the same id, {rows[0].cells['id'][:60]}, but {cause}")


def _joined(parts: list[dict[str, str]]) -> str:
    if all(cells.get("line", "").isdecimal() and len(cells["line"]) < 10 for cells in parts):
        parts = list({(cells["line"], cells.get("section")): cells for cells in parts}.values())
        sections = list(dict.fromkeys(cells.get("section") for cells in parts))
        restarts = len({cells["line"] for cells in parts}) < len(parts)  # each section counts its own lines
        parts.sort(key=lambda cells: (sections.index(cells.get("section")) if restarts else 0, int(cells["line"])))
    elif all(cells["text"] == parts[0]["text"] for cells in parts):
        parts = parts[:1]  # a query's join repeats a report for each of its specimens or codes
    lines: list[str] = []
    section = ""
    for cells in parts:
        if cells["text"].strip() and cells.get("section", "") not in ("", section):
            section = cells["section"]
            lines += [""] * bool(lines) + [heading(section)]
        lines.append(cells["text"])
    return "\n".join(lines)
