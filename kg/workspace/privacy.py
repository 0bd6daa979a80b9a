"""What a visitor gets to see of a report, and what the audit log keeps of the visit."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

from kg.archive import Audit, Database, StudyCodes
from kg.knowledge.vocabulary import Vocabulary
from kg.masking import Masker
from kg.model import Report
from kg.workspace.visits import Refused, Visit, visit

KEY_COLUMNS = ("report_code", "report", "patient_code", "patient")

# Whatever else comes with a report is withheld, so a new field is private until it is listed here.
_HARMLESS = ("id", "date", "version", "received")


class Privacy:
    def __init__(self, database: Database, vocabulary: Callable[[], Vocabulary]) -> None:
        self._database = database
        self._vocabulary = vocabulary
        self.audit = Audit(database)

    @cached_property
    def masker(self) -> Masker:
        return Masker(self._vocabulary())

    def text(self, report: Report) -> str:
        """The whole text as the visitor may see it. Cut snippets from this, never before it: masking needs context."""
        visit().reports.append(report.id)
        return self._masked(report.text, report.patient) if visit().masked else report.text

    def given(self, text: str) -> str:
        """A text that belongs to no stored report, as the visitor may see it."""
        return self.masker.mask(text) if visit().masked else text

    def record(self, report_id: str, stored: dict[str, Any]) -> dict[str, Any]:
        """A version of a report, with its `text` and `patient`, as the visitor may see it."""
        visit().reports.append(report_id)
        if not visit().masked:
            return stored
        shown = {name: value if name in _HARMLESS else None for name, value in stored.items()}
        return shown | {
            "text": self._masked(stored["text"], stored["patient"]),
            "patient": self.patient(stored["patient"]),
        }

    def patient(self, patient: str | None) -> str | None:
        """The patient's id, or a code that is the same in all their reports."""
        return self.codes("").patient(patient) if patient and visit().masked else patient

    def codes(self, study: str) -> StudyCodes:
        return StudyCodes(self._database, study)

    def key(self, study: str, report_ids: Iterable[str]) -> list[tuple[str, str, str | None, str | None]]:
        """What each code of a study stands for, in KEY_COLUMNS. For admins only."""
        if visit().masked:
            raise Refused("the key to the study codes needs the role admin")
        rows = sorted(map(self.codes(study).key_row, report_ids))
        visit().reports += (row[1] for row in rows)
        return rows

    def log(self, ended: Visit, outcome: str) -> None:
        detail = self.masker.mask(ended.detail) if ended.detail else ""
        self.audit.record(ended.who, ended.via, ended.role or "", ended.action or "", outcome, detail, ended.reports)

    def _masked(self, text: str, patient: str | None) -> str:
        return self.masker.mask(text, [patient] if patient else [])
