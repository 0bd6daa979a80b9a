"""What curators have put right in single reports."""

from typing import NamedTuple

import msgspec

from kg.archive.database import Database, WorkspaceError
from kg.errors import EditError
from kg.model import Finding

_SELECT = "SELECT number, report, version, who, time, was, now FROM corrections"


class Correction(NamedTuple):
    number: int
    report: str
    version: int  # of the report: the text that the spans index
    who: str
    time: str  # UTC
    was: Finding | None  # None where a finding was added
    now: Finding | None  # None where one was rejected

    @property
    def action(self) -> str:
        return "added" if not self.was else "fixed" if self.now else "rejected"

    @property
    def finding(self) -> Finding:
        finding = self.now or self.was
        assert finding
        return finding


class Corrections:
    def __init__(self, database: Database) -> None:
        self._rows = database.rows

    def of(self, report_id: str) -> list[Correction]:
        return [_correction(*row) for row in self._rows(f"{_SELECT} WHERE report = ? ORDER BY number", report_id)]

    def all(self) -> list[Correction]:
        return [_correction(*row) for row in self._rows(f"{_SELECT} ORDER BY number")]

    def get(self, number: int) -> Correction:
        if not (found := self._rows(f"{_SELECT} WHERE number = ?", max(0, min(number, 1 << 62)))):
            raise EditError("no correction has this number")
        return _correction(*found[0])

    def text(self, correction: Correction) -> str | None:
        """The text that it was made on, unless that version has been erased."""
        found = self._rows(
            "SELECT text FROM versions WHERE id = ? AND version = ?", correction.report, correction.version
        )
        return found[0][0] if found else None

    def add(self, report_id: str, version: int, who: str, was: Finding | None, now: Finding | None) -> Correction:
        insert = "INSERT INTO corrections (report, version, who, was, now) VALUES (?, ?, ?, ?, ?) RETURNING number"
        findings = (msgspec.json.encode(each and _plain(each)) for each in (was, now))
        return self.get(self._rows(insert, report_id, version, who, *findings)[0][0])

    def delete(self, number: int) -> None:
        self._rows("DELETE FROM corrections WHERE number = ?", number)


def _plain(finding: Finding) -> dict[str, object]:
    """By the names of its fields, so that it can be read when a finding has others."""
    return {name: value for name, value in finding._asdict().items() if value not in (None, ())}


def _correction(number: int, report: str, version: int, who: str, time: str, *findings: bytes) -> Correction:
    try:
        was, now = (_finding(plain) if (plain := msgspec.json.decode(each)) else None for each in findings)
    except msgspec.DecodeError:
        raise WorkspaceError(f"correction {number} is damaged; restore a backup") from None
    return Correction(number, report, version, who, time, was, now)


def _finding(plain: dict[str, object]) -> Finding:
    return msgspec.convert([plain.get(name, Finding._field_defaults.get(name)) for name in Finding._fields], Finding)
