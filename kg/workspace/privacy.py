"""What a visitor gets to see of a report, and what the audit log keeps of the visit."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any

import orjson

from kg.archive import Audit, Database, StudyCodes
from kg.archive.audit import GONE, REFERENCE
from kg.masking.notes import phrases_of, replaced
from kg.masking.queries import scrub_query
from kg.model import Report
from kg.pipeline import Pipeline
from kg.workspace.visits import Refused, Visit, visit

if TYPE_CHECKING:
    from kg.masking.masker import Masker

KEY_COLUMNS = ("report_code", "report", "patient_code", "patient")

# Whatever else comes with a report is withheld, so a new field is private until it is listed here.
_HARMLESS = ("id", "date", "version", "received", "sex", "age", "status", "issued", "addendum")


class Privacy:
    def __init__(
        self, database: Database, pipeline: Callable[[], Pipeline], names: Callable[[str, str], set[str]]
    ) -> None:
        """`names` gives what the recogniser and the curators have found in a report, from its id and its text."""
        self._database = database
        self._pipeline, self._names = pipeline, names
        self.audit = Audit(database)

    @cached_property
    def masker(self) -> Masker:
        from kg.masking.masker import Masker

        return Masker(self._pipeline().knowledge)

    def text(self, report: Report) -> str:
        """The whole text as the visitor may see it. Cut snippets from this, never before it: masking needs context."""
        visit().reports.append(report.id)
        return self._masked(report._asdict()) if visit().masked else report.text

    def masked(self, report: Report) -> str:
        """The whole text masked, whoever asks."""
        visit().reports.append(report.id)
        return self._masked(report._asdict())

    def given(self, text: str) -> str:
        """A text that belongs to no stored report, as the visitor may see it."""
        return self.masker.mask(text) if visit().masked else text

    def note(self, text: str, codes: StudyCodes | None = None) -> str:
        """A cohort's name or a reason, as the visitor may see it. With `codes`, as it may leave the workspace."""
        text = REFERENCE.sub(GONE, text)
        if not (codes or visit().masked):
            return text
        phrases = phrases_of(text)
        asked = orjson.dumps(list(phrases)).decode()
        select = "SELECT DISTINCT {0} FROM versions WHERE {0} IN (SELECT value FROM json_each(?))"
        shown: dict[tuple[int, int], str] = {}
        for (patient,) in self._database.rows(select.format("patient"), asked):
            shown |= dict.fromkeys(phrases[patient], (codes or self.codes("")).patient(patient))
        for (report_id,) in self._database.rows(select.format("id"), asked):
            shown |= dict.fromkeys(phrases[report_id], codes.report(report_id) if codes else report_id)
        return replaced(self.masker.mask(text), shown)

    def record(self, report_id: str, stored: dict[str, Any]) -> dict[str, Any]:
        """A version of a report, with its `text` and `patient`, as the visitor may see it."""
        visit().reports.append(report_id)
        if not visit().masked:
            return stored
        shown = {name: value if name in _HARMLESS else None for name, value in stored.items()}
        return shown | {"text": self._masked(stored | {"id": report_id}), "patient": self.patient(stored["patient"])}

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
        detail = ended.account or (ended.detail and scrub_query(ended.detail, self.audit.reference, self._is_report))
        self.audit.record(ended.who, ended.via, ended.role or "", ended.action or "", outcome, detail, ended.reports)

    def _is_report(self, report_id: str) -> bool:
        return bool(self._database.rows("SELECT 1 FROM versions WHERE id = ? LIMIT 1", report_id))

    def _masked(self, stored: dict[str, Any]) -> str:
        known = [stored[name] for name in ("patient", "pathologist") if stored.get(name)]
        return self.masker.mask(stored["text"], known, self._names(stored["id"], stored["text"]))
