"""`Workspace.corrections`: a curator fixes, adds and rejects the findings of single reports."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from kg.archive import Database, Stored
from kg.archive.corrections import Correction
from kg.curation.effects import described
from kg.curation.facts import as_gold, revised
from kg.errors import EditError, StaleEdit
from kg.model import Case, Finding
from kg.workspace.privacy import Privacy
from kg.workspace.projector import Projector
from kg.workspace.visits import author


class Corrector:
    """A finding is named by its place in the report's `findings`. `seen` is the report's `stamp` when it was shown:
    with it, a correction is refused if the report's findings have changed since."""

    def __init__(self, database: Database, projector: Projector, privacy: Privacy) -> None:
        self._database, self._projector, self._privacy = database, projector, privacy
        self._store, self._reports = projector.corrections, projector.reports

    def add(self, report_id: str, fields: Mapping[str, Any], who: str = "", *, seen: str | None = None) -> Correction:
        """`fields` has `start`, `end`, and a `concept` or else a `kind`."""
        return self._correct(report_id, None, fields, who, seen)

    def fix(
        self, report_id: str, finding: int, fields: Mapping[str, Any], who: str = "", *, seen: str | None = None
    ) -> Correction:
        return self._correct(report_id, finding, fields, who, seen)

    def reject(self, report_id: str, finding: int, who: str = "", *, seen: str | None = None) -> Correction:
        return self._correct(report_id, finding, None, who, seen)

    def undo(self, number: int) -> Correction:
        with self._database.transaction():
            correction = self._store.get(number)
            self._store.delete(number)
            self._reports.expire(correction.report)
        self._projector.catch_up()
        return correction

    def reports(self) -> Sequence[str]:
        """Those with corrections, the most recently corrected first."""
        return [*dict.fromkeys(each.report for each in reversed(self._store.all()))]

    def list(self, report_id: str | None = None) -> list[dict[str, Any]]:
        """Those of one report, or of all, each with its `flag` if it is not applied."""
        ids = [report_id] if report_id is not None else self.reports()
        return [line for stored in filter(None, map(self._reports.get, ids)) for line in self._lines(stored)]

    def export(self) -> Iterator[dict[str, Any]]:
        """Each report that has a correction in force, with all its facts as labels."""
        for stored in filter(None, map(self._reports.get, sorted(self.reports()))):
            if not all(each.flag for each in self._projector.due(stored).corrections):
                yield as_gold(stored.id, self._privacy.text(stored.report), self._projector.case(stored))

    def _lines(self, stored: Stored) -> Iterator[dict[str, Any]]:
        for placed in self._projector.due(stored).corrections:
            correction, text = placed.correction, stored.report.text
            if placed.flag and not placed.carried:
                text = self._store.text(correction) or ""
            start, end = correction.finding[2:4]
            quote = self._privacy.text(stored.report._replace(text=text))[start:end]
            was, now = (each and described(each) for each in (correction.was, correction.now))
            shown = {"action": correction.action, "start": start, "end": end, "text": quote, "flag": placed.flag}
            yield correction._asdict() | {"was": was, "now": now} | shown

    def _correct(
        self, report_id: str, at: int | None, fields: Mapping[str, Any] | None, who: str, seen: str | None
    ) -> Correction:
        projector = self._projector
        if not (stored := self._reports.get(report_id)):
            raise EditError("no report has this id")
        case = projector.case(stored)
        if seen not in (None, stored.stamp):
            raise StaleEdit("the report's findings have changed since they were shown; look at it again")
        if at is not None and not (type(at) is int and 0 <= at < len(case.findings)):
            raise EditError(f"the report's findings are numbered from 0 to {len(case.findings) - 1}")
        shown = None if at is None else case.findings[at]
        now = (
            None if fields is None else revised(shown, fields, stored.report.text, case, projector.pipeline.vocabulary)
        )
        was, replaced = self._origin(stored, shown)
        if not (was or now):
            raise EditError("a curator added this finding; undo that correction instead")
        _refuse_twin(case, now, shown)
        with self._database.transaction():
            if (
                (current := self._reports.get(report_id)) is None
                or current.stamp != stored.stamp
                or (stored.reading.pipeline and not current.reading.pipeline)
            ):
                raise StaleEdit("the report has just been changed; look at it again")
            if replaced:
                self._store.delete(replaced)
            correction = self._store.add(report_id, stored.version, author(who), was, now)
            self._reports.expire(report_id)
        if failures := projector.catch_up():
            if any(each.source == report_id for each in failures):
                self.undo(correction.number)
                raise EditError("the report can't be read with this correction, so it was not made")
        return correction

    def _origin(self, stored: Stored, shown: Finding | None) -> tuple[Finding | None, int | None]:
        """What the reader had found, and the earlier correction of it, whose place a new one takes."""
        if not (shown and shown.correction):
            return shown, None
        placed = (each.correction for each in self._projector.due(stored).corrections)
        return next((each.was for each in placed if each.number == shown.correction), None), shown.correction


def _refuse_twin(case: Case, now: Finding | None, shown: Finding | None) -> None:
    for other in case.findings if now else ():
        if now and other.correction and other is not shown and (other[2:5], other.kind) == (now[2:5], now.kind):
            raise EditError("a correction covers this finding already; change or undo that one")
