"""JSON Lines: a report on each line, read as a stream."""

import json
from collections.abc import Iterator
from io import TextIOWrapper

import orjson

from kg.model import Report
from kg.readers.files import Source
from kg.readers.records import MAX_RECORD, Placed, ReportError, ReportTooLarge, as_report


def read_jsonl(source: Source) -> Placed:
    for number, line in filled_lines(source):
        yield f"{source.name} line {number}", _parse(line)


def filled_lines(source: Source) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, with their numbers. One past the limit is cut just after it."""
    with source.open() as file:
        encoding = json.detect_encoding(file.read(4))
    # With surrogateescape a damaged byte fails its own line and no other.
    with TextIOWrapper(source.open(), encoding=encoding, errors="surrogateescape") as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_RECORD + 1), ""), 1):
            rest = line
            while len(rest) > MAX_RECORD and not rest.endswith("\n"):
                rest = file.readline(MAX_RECORD + 1)
            # Files that were joined keep a byte order mark where each began.
            if len(line) > MAX_RECORD or (line := line.lstrip("\ufeff").strip()):
                yield number, line


def _parse(line: str) -> Report | ReportError:
    if len(line) > MAX_RECORD:
        return ReportTooLarge()
    try:
        return as_report(orjson.loads(line.encode()))
    except UnicodeEncodeError:
        return ReportError("not UTF-8; save the file as UTF-8")
    except orjson.JSONDecodeError as error:
        return ReportError(f"not a whole JSON object on one line ({error.msg}, column {error.colno})")
    except ReportError as error:
        return error
