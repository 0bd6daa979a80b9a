"""Reports with all their versions, and what was read in them."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from typing import Any, NamedTuple

import msgspec

from kg.archive.backlog import Backlog
from kg.archive.database import Database
from kg.archive.edits import Edits
from kg.archive.phrases import READER, Keyed, Phrases
from kg.archive.versions import standing_report
from kg.archive.words import WordIndex
from kg.model import Case, Report, ReportStatus

Fields = dict[str, str | int | float]

_COLUMNS = "id, text, patient, date, details"  # what `_report` takes


class Change(StrEnum):
    ADDED = "added"
    UPDATED = "updated"
    UNCHANGED = "unchanged"
    OUTDATED = "outdated"  # kept in the history, while a better version stands
    WITHDRAWN = "withdrawn"


class Reading(NamedTuple):
    """A case as the archive keeps it. Only the same pipeline may take the case back; the fields outlive it."""

    pipeline: str  # the versions of extractor and vocabulary, with a hyphen between them
    fields: bytes
    case: bytes
    results: bytes = b"[]"  # for the index of cohorts
    # The rest comes only with a new reading: the edits and corrections that it was made under, and what it leaves for
    # curation.
    revision: int = 0
    corrections: tuple[int, ...] = ()
    labels: Sequence[str] = ()
    phrases: Sequence[Keyed] = ()

    @classmethod
    def of(cls, case: Case, pipeline: str, results: bytes) -> Reading:
        fields = {name: field.value for name, field in case.fields.items()}
        return cls(pipeline, msgspec.json.encode(fields), msgspec.json.encode(case), results)

    def case_for(self, pipeline: str) -> Case | None:
        """None where the report must be read again."""
        try:
            return msgspec.json.decode(self.case, type=Case) if pipeline == self.pipeline else None
        except msgspec.DecodeError:
            return None


class Stored(NamedTuple):
    """A report's current version."""

    report: Report
    version: int
    reading: Reading

    @property
    def id(self) -> str:
        return self.report.id

    @property
    def stamp(self) -> str:
        """Changes with the report's version and with its findings."""
        return f"{self.version}-{hashlib.sha256(self.reading.case).hexdigest()[:12]}"


class Version(NamedTuple):
    version: int
    received: str
    patient: str | None
    date: str | None
    text: str
    status: str | None = None


class Saved(NamedTuple):
    change: Change
    version: int
    ticket: int | None  # its place in the queue for the graph, if the graph is to show it just as it was read


class Reports:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._rows = database.rows
        self._queue = Backlog(database).queue
        self._edits, self._phrases, self.words = Edits(database), Phrases(database), WordIndex(database)

    def unchanged_version(self, report: Report) -> int | None:
        """The number of the version that this very report is: any for HL7 and FHIR, else the last without a status."""
        plain = "sent IS NULL AND json_extract(CAST(details AS TEXT), '$.status') IS NULL"
        chosen = "" if report.status else f"AND {plain} ORDER BY version DESC LIMIT 1"
        known = self._rows(f"SELECT version, digest FROM versions WHERE id = ? {chosen}", report.id)
        digest = _digest(report) if known else None
        return next((version for version, other in known if other == digest), None)

    def save(self, batch: Iterable[tuple[Report, Reading]]) -> list[Saved]:
        """Commits the reports together with their tickets, so that none is in the archive and forgotten."""
        with self._database.transaction():
            saved = [self._save(report, reading) for report, reading in batch]
            self.words.catch_up()
            return saved

    def _save(self, report: Report, reading: Reading) -> Saved:
        if version := self.unchanged_version(report):
            return Saved(Change.UNCHANGED, version, None)
        [(version,)] = self._rows("SELECT coalesce(max(version), 0) + 1 FROM versions WHERE id = ?", report.id)
        standing: Report | None = report
        if report.status:
            earlier = self._messages(report.id)
            standing, current = standing_report([*earlier, report]), self.get(report.id)
            if standing is None:
                self._add_version(version, report, report)
                self._rows("DELETE FROM reports WHERE id = ?", report.id)
                self._queue(report.id)
                withdrawn = report.status is ReportStatus.WITHDRAWN
                return Saved(Change.WITHDRAWN if withdrawn else Change.OUTDATED, version, None)
            if current and _content(standing) == _content(current.report):
                self._add_version(version, report, report)  # its time may still decide against a later message
                if _content(report) in map(_content, earlier):
                    return Saved(Change.UNCHANGED, current.version, None)
                return Saved(Change.OUTDATED, version, None)
        assert standing
        self._add_version(version, standing, report)
        if standing.text != report.text or not self._is_current(report.id, reading):
            reading = Reading("", b"{}", b"")  # stale, so the writer of the graph reads the text that stands
        self._rows("INSERT OR REPLACE INTO reports VALUES (?, ?, ?, ?, ?, ?)", report.id, version, *reading[:4])
        self.note(report.id, reading)
        ticket = self._queue(report.id)
        as_read = standing == report and reading.pipeline
        return Saved(Change.UPDATED if version > 1 else Change.ADDED, version, ticket if as_read else None)

    def _add_version(self, version: int, report: Report, sent: Report) -> None:
        details = {name: value for name, value in report._asdict().items() if name not in Report._fields[:4]}
        self._rows(
            f"INSERT INTO versions ({_COLUMNS}, version, digest, sent) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            *report[:4],
            msgspec.json.encode({name: value for name, value in details.items() if value is not None}),
            version,
            _digest(sent),
            None if sent == report else msgspec.json.encode(sent._asdict()),
        )

    def _messages(self, report_id: str) -> list[Report]:
        """Each message as it was sent, which for an addendum is less than the version that it made."""
        rows = self._rows(f"SELECT sent, {_COLUMNS} FROM versions WHERE id = ? ORDER BY version", report_id)
        return [_as_sent(*row) for row in rows]

    def refresh(self, batch: Iterable[Stored]) -> None:
        """Replaces readings, except where a newer version has come in since."""
        with self._database.transaction():
            for stored in batch:
                if (current := self.get(stored.id)) and current.report == stored.report:
                    self.replace(stored.id, stored.reading)

    def replace(self, report_id: str, reading: Reading) -> bool:
        """In a transaction. A reading that an edit or a correction has overtaken is refused, and made again later."""
        if not self._is_current(report_id, reading):
            self.expire(report_id)
            return False
        update = "UPDATE reports SET pipeline = ?, fields = ?, reading = ?, results = ? WHERE id = ? RETURNING id"
        if found := self._rows(update, *reading[:4], report_id):
            self.note(report_id, reading)
        return bool(found)

    def note(self, report_id: str, reading: Reading) -> None:
        """In a transaction, for a report that is there."""
        self.words.note_mentions(report_id, reading.labels)
        self._phrases.replace(report_id, READER, reading.phrases)

    def expire(self, report_id: str) -> None:
        """In a transaction: leaves it to the next writer of the graph to read the report again."""
        if self._rows("UPDATE reports SET pipeline = '' WHERE id = ? RETURNING id", report_id):
            self.words.note_mentions(report_id, ())
            self._queue(report_id)

    def has(self, report_id: str) -> bool:
        return bool(self._rows("SELECT 1 FROM reports WHERE id = ?", report_id))

    def _is_current(self, report_id: str, reading: Reading) -> bool:
        numbers = self._rows("SELECT number FROM corrections WHERE report = ? ORDER BY number", report_id)
        return reading.revision == self._edits.revision() and reading.corrections == tuple(row[0] for row in numbers)

    def get(self, report_id: str) -> Stored | None:
        found = self._rows(
            f"SELECT {_COLUMNS}, version, pipeline, fields, reading, results "
            "FROM reports JOIN versions USING (id, version) WHERE id = ?",
            report_id,
        )
        return Stored(_report(*found[0][:5]), found[0][5], Reading(*found[0][6:])) if found else None

    def history(self, report_id: str) -> list[Version]:
        select = "SELECT version, received, patient, date, text, details FROM versions WHERE id = ? ORDER BY version"
        rows = self._rows(select, report_id)
        return [Version(*row)._replace(status=msgspec.json.decode(details).get("status")) for *row, details in rows]

    def received(self, report_id: str, version: int) -> str:
        found = self._rows("SELECT received FROM versions WHERE id = ? AND version = ?", report_id, version)
        return found[0][0] if found else ""

    def ids(self) -> list[str]:
        return [row[0] for row in self._rows("SELECT id FROM reports ORDER BY id")]

    def fields(self) -> Iterator[tuple[str, Fields]]:
        for report_id, fields in self._rows("SELECT id, fields FROM reports ORDER BY id"):
            yield report_id, msgspec.json.decode(fields)

    def counts(self) -> tuple[int, int, int]:
        """Reports, known patients and versions."""
        [(reports, patients, versions)] = self._rows(
            "SELECT count(*), count(DISTINCT patient), (SELECT count(*) FROM versions) "
            "FROM reports JOIN versions USING (id, version)"
        )
        return reports, patients, int(versions)

    def stale(self, pipeline: str) -> int:
        return int(self._rows("SELECT count(*) FROM reports WHERE pipeline != ?", pipeline)[0][0])

    def altered(self) -> Iterator[str]:
        """The reports whose current version is gone, or that have one which is no longer what came in."""
        lost = "SELECT id FROM reports WHERE (id, version) NOT IN (SELECT id, version FROM versions)"
        yield from (row[0] for row in self._rows(lost))
        for (report_id,) in self._rows("SELECT DISTINCT id FROM versions"):
            rows = self._rows(f"SELECT digest, sent, {_COLUMNS} FROM versions WHERE id = ?", report_id)
            try:
                sound = all(_digest(_as_sent(*columns)) == digest for digest, *columns in rows)
            except ValueError, TypeError:
                sound = False
            if not sound:
                yield report_id


def _as_sent(sent: bytes | None, *columns: Any) -> Report:
    return _typed(**msgspec.json.decode(sent)) if sent else _report(*columns)


def _report(report_id: str, text: str, patient: str | None, date: str | None, details: bytes) -> Report:
    return _typed(id=report_id, text=text, patient=patient, date=date, **msgspec.json.decode(details))


def _typed(status: str | None = None, **fields: Any) -> Report:
    return Report(status=ReportStatus(status) if status else None, **fields)


def _content(report: Report) -> Report:
    return report._replace(issued=None)


def _digest(report: Report) -> bytes:
    """By the names of the fields that are set, so that a new field leaves stored digests right."""
    given = {name: value for name, value in report._asdict().items() if value is not None and value is not False}
    return hashlib.sha256(msgspec.json.encode(given, order="sorted")).digest()
