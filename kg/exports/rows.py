"""The tables of an export: their columns, and a report's rows in each."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from kg.exports.tables import Columns
from kg.model import FIELDS, Case, Report

Row = tuple[object, ...]


class Entry(NamedTuple):
    """A report's current version, with what was read in it."""

    report: Report
    case: Case
    version: int
    received: str  # when the workspace got that version
    pipeline: str


_NUMBERS = {"tumor_size_mm": float, "nodes_examined": int, "nodes_positive": int}
_FIELDS = {name: _NUMBERS.get(name, str) for name in FIELDS}


def _columns(names: str, **types: type) -> Columns:
    return {name: types.get(name, str) for name in names.split()}


FIELD_COLUMNS: Columns = {"id": str, **_FIELDS}
_TUMOR_COLUMNS = {**_columns("id tumor diagnosis behavior origin primary_site specimens", tumor=int), **_FIELDS}
_REPORT_COLUMNS = _columns("id patient date sex age pathologist status version received", age=int, version=int)


def field_cells(fields: Mapping[str, str | int | float]) -> Iterator[object]:
    return (kind(fields[name]) if name in fields else None for name, kind in _FIELDS.items())


def _reports(entry: Entry) -> Iterator[Row]:
    report = entry.report
    about = (report.patient, report.date, report.sex, report.age, report.pathologist, _plain(report.status))
    yield report.id, *about, entry.version, entry.received


def _tumors(entry: Entry) -> Iterator[Row]:
    for number, tumor in enumerate(entry.case.tumors, 1):
        cells = field_cells({name: field.value for name, field in tumor.fields.items()})
        named = (tumor.concept, tumor.behavior, _plain(tumor.origin), tumor.site, "|".join(tumor.specimens) or None)
        yield entry.report.id, number, *named, *cells


def _findings(entry: Entry) -> Iterator[Row]:
    report_id, text = entry.report[:2]
    tumor_of = {
        at: number for number, tumor in reversed(list(enumerate(entry.case.tumors, 1))) for at in tumor.findings
    }
    for at, each in enumerate(entry.case.findings):
        subject, value = each.subject, each.value
        number = float(value) if isinstance(value, int | float) else None
        yield (
            report_id, at + 1, tumor_of.get(at), each.kind.value, each.assertion.value, _plain(each.status),
            each.concept, None if number is not None else value, number, each.measures, each.percent,
            _plain(each.test), each.method, each.system, each.site, "|".join(each.qualifiers) or None,
            subject and subject.concept, _plain(subject and subject.role), each.specimen, _plain(each.section),
            each.start, each.end, text[each.start : each.end], each.cue and text[each.cue.start : each.cue.end],
        )  # fmt: skip


def _plain(value: object) -> str | None:
    return None if value is None else str(value)


TABLES: dict[str, tuple[Columns, Callable[[Entry], Iterator[Row]]]] = {
    "findings": (
        _columns(
            "id finding tumor kind assertion status concept value size_mm measures percent test method system site "
            "qualifiers subject role specimen section start end text cue",
            finding=int, tumor=int, size_mm=float, percent=float, start=int, end=int,
        ),
        _findings,
    ),
    "tumors": (_TUMOR_COLUMNS, _tumors),
    "reports": (_REPORT_COLUMNS, _reports),
}  # fmt: skip
