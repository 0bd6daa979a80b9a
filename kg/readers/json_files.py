"""JSON and JSON Lines, of plain records or FHIR resources. Both are read as streams."""

import io
import json
from collections.abc import Callable, Iterator
from typing import IO, TYPE_CHECKING, Any

from kg.readers.files import Source
from kg.readers.layout import Layout
from kg.readers.limits import (
    MAX_DEPTH,
    MAX_DOCUMENT,
    MAX_RECORD,
    MAX_VALUES,
    ReportError,
    ReportTooLarge,
    TooDeep,
    TooLarge,
)
from kg.readers.records import Placed, as_report, attempt

if TYPE_CHECKING:
    from kg.readers.fhir_index import Index

Items = Iterator[tuple[str, Any]]  # each JSON value, or the error in its place, with that place

_ENTRY = frozenset(("fullUrl", "link", "search", "request", "response"))
_LISTS = ("entry", "reports", "records", "items", "data", "results", "rows", "documents")


def read_items(items: Callable[[], Items], layout: Layout, shared: Callable[[], Index] | None = None) -> Placed:
    """`shared` gives the FHIR resources of the run's other NDJSON files."""
    index = None
    for place, item in items():
        if isinstance(item, ReportError):
            yield place, item
        elif _is_fhir(item):
            from kg.readers.fhir import read_resources
            from kg.readers.fhir_index import Index

            if index is None:  # what a report refers to may come after it
                index = shared() if shared else Index()
                index.add(each for _, each in items())
            for report in read_resources(item, index):
                yield place, report
        else:
            yield place, attempt(as_report, item, layout)


def _is_fhir(item: object) -> bool:
    """A resource, or an entry of a Bundle."""
    if not isinstance(item, dict) or not item:
        return False
    inner = item.get("resource")
    return "resourceType" in item or (isinstance(inner, dict) and "resourceType" in inner) or item.keys() <= _ENTRY


def line_items(source: Source) -> Items:
    for number, line in filled_lines(source):
        yield f"{source.name} line {number}", _parse(line)


def filled_lines(source: Source) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, with their numbers. One past the limit is cut just after it."""
    with source.open() as file:
        encoding = json.detect_encoding(file.read(4))
    # With surrogateescape a damaged byte fails its own line and no other.
    with io.TextIOWrapper(source.open(), encoding, errors="surrogateescape") as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_RECORD + 1), ""), 1):
            rest = line
            while len(rest) > MAX_RECORD and not rest.endswith("\n"):
                rest = file.readline(MAX_RECORD + 1)
            # Files that were joined keep a byte order mark where each began.
            if len(line) > MAX_RECORD or (line := line.lstrip("\ufeff").strip()):
                yield number, line


def _parse(line: str) -> object:
    if len(line) > MAX_RECORD:
        return ReportTooLarge()
    try:
        return json.loads(line.encode())  # unlike orjson it takes NaN, which Python writes for a table's empty cell
    except UnicodeEncodeError:
        return ReportError("not UTF-8; save the file as UTF-8")
    except json.JSONDecodeError as error:
        return ReportError(f"not a whole JSON object on one line ({error.msg}, column {error.colno})")
    except RecursionError, ValueError:
        return ReportError("its JSON is nested too deeply, or has a number of thousands of digits")


def file_items(source: Source) -> Items:
    """The items of a list, of an object's list of reports or a Bundle's entries, or else the object itself."""
    import ijson

    number = 0
    with source.text() as file:
        stream = _Stream(file)
        events = ijson.basic_parse(stream, buf_size=1 << 20, multiple_values=True, use_float=True)
        try:
            for event, value in events:
                for item in _outermost(event, value, events):
                    number += 1
                    stream.taken = 0
                    yield f"{source.name} item {number}", item
        except (ijson.JSONError, OverflowError) as error:
            cause = str(error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else error)
            where = f" after item {number}" if number else ""
            # The parser's further lines quote the text.
            yield source.name, ReportError(f"not valid JSON{where} ({cause.splitlines()[0].strip(' .')})")
        except ReportError as error:
            yield f"{source.name} item {number + 1}", error


class _Stream:
    """Text as UTF-8, which ends in an error once one item has taken too much of it."""

    def __init__(self, file: IO[str]) -> None:
        self._file = file
        self.taken = 0

    def read(self, size: int) -> bytes:
        self.taken += len(data := self._file.read(size).encode())
        if self.taken > MAX_DOCUMENT:
            raise TooLarge(f"larger than {MAX_DOCUMENT // 10**6} MB, so the rest of the file was not read")
        return data


_Events = Iterator[tuple[str, Any]]


def _outermost(event: str, value: object, events: _Events) -> Iterator[Any]:
    if event == "start_array":
        yield from _elements(events)
    elif event != "start_map":
        yield value
    else:
        record: dict[str, Any] = {}
        listed = False
        for _, key in iter(events.__next__, ("end_map", None)):
            event, value = next(events)
            lone = "text" in record or record.get("resourceType", "Bundle") != "Bundle"
            if event == "start_array" and key.lower() in _LISTS and not lone:
                listed = True
                yield from _elements(events)
            elif len(record) > MAX_VALUES:
                raise TooLarge(f"an object has more than {MAX_VALUES:,} keys")
            else:
                record[key] = _value(event, value, events)
        if not listed or ("text" in record and "resourceType" not in record):
            yield record


def _elements(events: _Events) -> Iterator[Any]:
    for event, value in iter(events.__next__, ("end_array", None)):
        yield _value(event, value, events)


def _value(event: str, value: object, events: _Events) -> Any:
    """Builds the value that this event opens. The library's own builder has no limit on depth or size."""
    if event not in ("start_map", "start_array"):
        return value
    current: Any = {} if event == "start_map" else []
    outer: list[Any] = []
    key = None
    for _, (event, value) in zip(range(MAX_VALUES), events, strict=False):
        if event == "map_key":
            key = value
        elif event in ("end_map", "end_array"):
            if not outer:
                return current
            current = outer.pop()
        else:
            opens = event in ("start_map", "start_array")
            inner = value if not opens else {} if event == "start_map" else []
            if isinstance(current, dict):
                current[key] = inner
            else:
                current.append(inner)
            if opens:
                outer.append(current)
                current = inner
                if len(outer) >= MAX_DEPTH:
                    raise TooDeep
    raise TooLarge(f"it has more than {MAX_VALUES:,} values, so the rest of the file was not read")
