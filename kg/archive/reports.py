"""Reports with all their versions, what was read in them, and which of them the graph still lacks."""

import hashlib
from collections.abc import Iterable, Iterator
from enum import StrEnum
from typing import NamedTuple

import msgspec

from kg.archive.database import Database
from kg.model import Case, Report

Fields = dict[str, str | int | float]


class Change(StrEnum):
    ADDED = "added"
    UPDATED = "updated"
    UNCHANGED = "unchanged"


class Reading(NamedTuple):
    """A case as the archive keeps it. Only the same pipeline may take the case back; the fields outlive it."""

    pipeline: str  # the version of extractor and knowledge
    fields: bytes
    case: bytes

    @classmethod
    def of(cls, case: Case, pipeline: str) -> "Reading":
        fields = {name: field.value for name, field in case.fields.items()}
        return cls(pipeline, msgspec.json.encode(fields), msgspec.json.encode(case))

    def case_for(self, pipeline: str) -> Case | None:
        return msgspec.json.decode(self.case, type=Case) if pipeline == self.pipeline else None


class Stored(NamedTuple):
    """A report's current version."""

    report: Report
    version: int
    reading: Reading

    @property
    def id(self) -> str:
        return self.report.id


class Version(NamedTuple):
    version: int
    received: str
    patient: str | None
    date: str | None
    text: str


class Saved(NamedTuple):
    change: Change
    version: int
    ticket: int | None  # its place in the queue for the graph


class Reports:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._rows = database.rows

    def unchanged_version(self, report: Report) -> int | None:
        """The current version's number, if that version is this very report."""
        found = self._rows("SELECT version, digest FROM versions WHERE id = ? ORDER BY version DESC LIMIT 1", report.id)
        return found[0][0] if found and found[0][1] == _digest(report) else None

    def save(self, batch: Iterable[tuple[Report, Reading]]) -> list[Saved]:
        """Commits the reports together with their tickets, so that none is in the archive and forgotten."""
        with self._database.transaction():
            return [self._save(report, reading) for report, reading in batch]

    def _save(self, report: Report, reading: Reading) -> Saved:
        if version := self.unchanged_version(report):
            return Saved(Change.UNCHANGED, version, None)
        [(version,)] = self._rows("SELECT coalesce(max(version), 0) + 1 FROM versions WHERE id = ?", report.id)
        self._rows(
            "INSERT INTO versions (id, text, patient, date, version, digest) VALUES (?, ?, ?, ?, ?, ?)",
            *report,
            version,
            _digest(report),
        )
        self._rows("INSERT OR REPLACE INTO reports VALUES (?, ?, ?, ?, ?)", report.id, version, *reading)
        return Saved(Change.UPDATED if version > 1 else Change.ADDED, version, self._queue(report.id))

    def refresh(self, batch: Iterable[Stored]) -> None:
        """Replaces readings, except where a newer version has come in since."""
        with self._database.transaction():
            for stored in batch:
                if self.unchanged_version(stored.report):
                    update = "UPDATE reports SET pipeline = ?, fields = ?, reading = ? WHERE id = ?"
                    self._rows(update, *stored.reading, stored.id)

    def delete(self, report_id: str) -> bool:
        with self._database.transaction():
            self._rows("DELETE FROM reports WHERE id = ?", report_id)
            if found := bool(self.history(report_id)):
                self._rows("DELETE FROM versions WHERE id = ?", report_id)
                self._queue(report_id)
            return found

    def get(self, report_id: str) -> Stored | None:
        found = self._rows(
            "SELECT id, text, patient, date, version, pipeline, fields, reading "
            "FROM reports JOIN versions USING (id, version) WHERE id = ?",
            report_id,
        )
        return Stored(Report(*found[0][:4]), found[0][4], Reading(*found[0][5:])) if found else None

    def history(self, report_id: str) -> list[Version]:
        select = "SELECT version, received, patient, date, text FROM versions WHERE id = ? ORDER BY version"
        return [Version(*row) for row in self._rows(select, report_id)]

    def ids(self) -> list[str]:
        return [row[0] for row in self._rows("SELECT id FROM reports ORDER BY id")]

    def fields(self) -> Iterator[tuple[str, Fields]]:
        for report_id, fields in self._rows("SELECT id, fields FROM reports ORDER BY id"):
            yield report_id, msgspec.json.decode(fields)

    def counts(self) -> tuple[int, int, int]:
        """Reports, known patients and versions."""
        [(reports, patients, versions)] = self._rows(
            "SELECT count(*), count(DISTINCT patient), total(version) FROM reports JOIN versions USING (id, version)"
        )
        return reports, patients, int(versions)

    def stale(self, pipeline: str) -> int:
        return int(self._rows("SELECT count(*) FROM reports WHERE pipeline != ?", pipeline)[0][0])

    def queue_stale(self, pipeline: str) -> None:
        self._rows("INSERT INTO pending (id) SELECT id FROM reports WHERE pipeline != ?", pipeline)

    def pending(self) -> dict[str, int]:
        """The last ticket of each report that waits for the graph."""
        return dict(self._rows("SELECT id, max(ticket) FROM pending GROUP BY id"))

    def mark_projected(self, up_to: int) -> None:
        self._rows("DELETE FROM pending WHERE ticket <= ?", up_to)

    def _queue(self, report_id: str) -> int:
        self._rows("INSERT INTO pending (id) VALUES (?)", report_id)
        return int(self._rows("SELECT last_insert_rowid()")[0][0])


def _digest(report: Report) -> bytes:
    return hashlib.sha256(msgspec.json.encode((report.text, report.patient, report.date))).digest()
