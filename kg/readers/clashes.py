"""Telling two different reports with one id from two versions of one report."""

from typing import NamedTuple

from kg.model import Report, ReportStatus


class _First(NamedTuple):
    digest: int
    place: str
    versioned: bool
    patient: str | None


class Seen:
    """The reports of one run."""

    def __init__(self) -> None:
        self._first: dict[str, _First] = {}
        self._finals: dict[tuple[str, str | None, str | None], tuple[int, str]] = {}

    def clash(self, report: Report, place: str) -> str | None:
        """Why this report can't stand beside an earlier one, if so."""
        this = _First(hash(report), place, report.status is not None, report.patient)
        first = self._first.setdefault(report.id, this)
        if first.digest != this.digest and not (first.versioned and this.versioned):
            return f"a different report has the same id, {report.id}, in {first.place}"
        if report.patient and first.patient != report.patient:
            # Only a correction may change who a report is about.
            if first.patient and (report.status is not ReportStatus.CORRECTED or report.addendum):
                return f"a report about another patient has the same id, {report.id}, in {first.place}"
            self._first[report.id] = this
        if report.status is ReportStatus.FINAL and not report.addendum:
            text, where = self._finals.setdefault((report.id, report.study, report.issued), (hash(report.text), place))
            if text != hash(report.text):
                return f"a different final report has the same id, {report.id}, and the same time, in {where}"
        return None
