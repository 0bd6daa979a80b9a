"""The NOTE and NOTE_NLP tables of the OMOP Common Data Model 5.4."""

import re
from collections.abc import Callable, Iterable, Iterator
from datetime import date

from kg.exports.rows import Entry, Row
from kg.exports.tables import Columns, as_text
from kg.model import Assertion, Finding, Kind, Status

_EHR_PATHOLOGY_REPORT, _PATHOLOGY_REPORT, _UTF_8, _ENGLISH = 32835, 44814642, 32678, 4180186
_UNMAPPED = 0
_WIDTH = 250  # of the model's text columns
_AROUND = 60  # characters of a snippet on each side
_SIGNS = re.compile(r"^[\s=+@-]+")


def _columns(names: str) -> Columns:
    return {name: int if name.endswith("_id") else str for name in names.split()}


def _numbered(entries: Iterable[Entry]) -> Iterator[tuple[int, int, Entry]]:
    """Each report with its note_id and person_id. One without a patient is a person of its own."""
    people: dict[str | int, int] = {}
    for number, entry in enumerate(entries, 1):
        yield number, people.setdefault(entry.report.patient or number, len(people) + 1), entry


def _notes(entries: Iterable[Entry]) -> Iterator[Row]:
    for note, person, entry in _numbered(entries):
        report = entry.report
        title = "Pathology report" if report.date else "Pathology report (undated; note_date is the day of import)"
        yield (
            note, person, report.date or entry.received[:10], None, _EHR_PATHOLOGY_REPORT, _PATHOLOGY_REPORT, title,
            as_text(report.text), _UTF_8, _ENGLISH, None, None, None, report.id[:50], None, None,
        )  # fmt: skip


def _key(entries: Iterable[Entry]) -> Iterator[Row]:
    return ((note, entry.report.id, person, entry.report.patient) for note, person, entry in _numbered(entries))


def _terms(entries: Iterable[Entry]) -> Iterator[Row]:
    number, today = 0, date.today().isoformat()
    for note, _, entry in _numbered(entries):
        text = entry.report.text
        shift = len(as_text(text)) - len(text)  # offsets index note_text as it is exported
        for each in entry.case.findings:
            snippet = " ".join(text[max(0, each.start - _AROUND) : each.end + _AROUND].split())
            past = each.assertion is Assertion.HISTORY or each.status is Status.EARLIER_NEGATIVE
            exists = each.assertion in (Assertion.PRESENT, Assertion.HISTORY) and not each.status
            yield (
                (number := number + 1), note, _UNMAPPED, _SIGNS.sub("", snippet)[:_WIDTH], str(each.start + shift),
                text[each.start : each.end][: _WIDTH - 1], _UNMAPPED, _UNMAPPED, f"PathKG {entry.pipeline}", today,
                None, "Y" if exists else "N", "past" if past else "present", _modifiers(each),
            )  # fmt: skip


def _modifiers(finding: Finding) -> str:
    subject = finding.subject
    pairs = {
        "kind": finding.kind, "concept": finding.concept, "assertion": finding.assertion, "status": finding.status,
        "value": finding.value, "unit": "mm" if finding.kind is Kind.SIZE else None, "measures": finding.measures,
        "percent": finding.percent, "test": finding.test, "system": finding.system, "site": finding.site,
        "subject": subject and subject.concept, "role": subject and subject.role, "specimen": finding.specimen,
        "section": finding.section,
    }  # fmt: skip
    return ";".join(f"{name}={str(value).replace(';', ',')}" for name, value in pairs.items() if value is not None)


TABLES: dict[str, tuple[Columns, Callable[[Iterable[Entry]], Iterator[Row]]]] = {
    "note": (
        _columns(
            "note_id person_id note_date note_datetime note_type_concept_id note_class_concept_id note_title note_text "
            "encoding_concept_id language_concept_id provider_id visit_occurrence_id visit_detail_id note_source_value "
            "note_event_id note_event_field_concept_id"
        ),
        _notes,
    ),
    "note_nlp": (
        _columns(
            "note_nlp_id note_id section_concept_id snippet offset lexical_variant note_nlp_concept_id "
            "note_nlp_source_concept_id nlp_system nlp_date nlp_datetime term_exists term_temporal term_modifiers"
        ),
        _terms,
    ),
    "note_key": (_columns("note_id report person_id patient"), _key),
}
