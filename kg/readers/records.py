"""What makes a record a report, whichever way it came in."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from kg.model import Report, ReportStatus
from kg.readers import values
from kg.readers.layout import Layout, heading, name_key
from kg.readers.limits import MAX_REPORT, ReportError, ReportTooLarge

_PLAIN_KEYS = frozenset(("id", "text", "patient", "date"))
_SURROGATE = re.compile("[\ud800-\udfff]")
_NO_LAYOUT = Layout()


class Failure(NamedTuple):
    source: str  # a file, a line of one, or a report's id
    cause: str
    too_large: bool = False

    def __str__(self) -> str:
        return f"{self.source}: {self.cause}"


Placed = Iterator[tuple[str, Report | ReportError]]  # what a format yields: each record with its place, for messages


def attempt[**P](read: Callable[P, Report], *arguments: P.args, **options: P.kwargs) -> Report | ReportError:
    try:
        return read(*arguments, **options)
    except ReportError as error:
        return error


def as_report(record: object, layout: Layout = _NO_LAYOUT) -> Report:
    """The report that a JSON object describes. Keys go by the names of a table's columns, and others are ignored."""
    if not isinstance(record, dict):
        raise ReportError('expected an object with "id" and "text"')
    if record.keys() <= _PLAIN_KEYS and not layout.columns:
        return from_fields(record, layout.dates)
    keys = list(record)
    found = {name: [keys[at] for at in columns] for name, columns in layout.candidates(keys).items()}
    fields: dict[str, Any] = {}
    for name in ("id", "text", "patient", "date", "sex", "age", "birth", "pathologist"):
        own = [key for key in keys if name_key(key) == name and name not in layout.columns]
        if len(own) > 1:
            raise ReportError("a key is given twice, in different letter case")
        given = own or [key for key in found.get(name, ()) if record[key] != "" and not _is_null(record[key])]
        if name == "text" and not own and given and layout.joins(given) and len(given + layout.named(name)) > 1:
            fields[name] = join_sections({key: checked_text(record[key]) for key in given})
        elif any(record[key] != record[given[0]] for key in given[1:]):
            raise ReportError(rivals(name, given))
        elif given:
            fields[name] = record[given[0]]
    return from_fields(fields, layout.dates)


def from_fields(fields: Mapping[str, Any], order: str | None = None) -> Report:
    """A report from values as a table or a record has them."""
    if (report_id := values.identifier("id", fields.get("id"))) is None:
        raise ReportError('no "id"')
    text = _filled(fields.get("text"))
    patient, signer = (fields.get(name) for name in ("patient", "pathologist"))
    day, age = values.day(fields.get("date"), order), values.age(fields.get("age"))
    if age is None and day:
        age = values.age_on(values.day(fields.get("birth"), order, "birth"), day)
    return Report(
        report_id,
        text,
        None if values.missing(patient) else values.identifier("patient", patient),
        day.isoformat() if day else None,
        values.sex(fields.get("sex")),
        age,
        None if values.missing(signer) else values.identifier("pathologist", signer),
    )


def checked(report: Report) -> Report:
    """A report that a reader has put together, held to the same rules."""
    return report._replace(
        id=values.identifier("id", report.id) or "",
        text="" if report.status is ReportStatus.WITHDRAWN else _filled(report.text),
        patient=values.identifier("patient", report.patient),
        pathologist=values.identifier("pathologist", report.pathologist),
        study=values.identifier("study", report.study),
    )


def checked_text(text: object) -> str:
    if not isinstance(text, str):
        raise ReportError('no "text"' if text is None else '"text" must be a string')
    if len(text) > MAX_REPORT:
        raise ReportTooLarge
    if not text.isascii() and _SURROGATE.search(text):
        raise ReportError("the text is not valid Unicode")
    return text


def join_sections(sections: Mapping[str, str]) -> str:
    return "\n\n".join(f"{heading(name)}\n{text}" for name, text in sections.items() if text.strip())


def rivals(field: str, names: list[str]) -> str:
    both = ", or repeat it to join them" if field == "text" else ""
    listed = " and ".join(f'"{name[:60]}"' for name in names[:6])
    return f"{listed} could each be the {field}; name one with --column {field}=NAME{both}"


def _is_null(value: object) -> bool:
    return not isinstance(value, str) and values.missing(value)


def _filled(value: object) -> str:
    if (text := checked_text(value)).isspace() or not text:
        raise ReportError("the text is empty")
    return text
