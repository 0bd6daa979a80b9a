"""Saved cohorts: their criteria, what was decided about each hit, and the hits of the frozen ones."""

from collections.abc import Iterable
from typing import NamedTuple

import msgspec

from kg.archive.database import Database
from kg.archive.index import Summary
from kg.errors import PathKGError

_LONGEST_NAME, _LONGEST_REASON = 100, 500


class CohortError(PathKGError):
    """A cohort can't be saved, found or changed."""


class Freezing(NamedTuple):
    """What a paper needs to cite a cohort."""

    time: str
    who: str
    extractor: str
    vocabulary: str
    words: str
    sparql: str
    hits: int  # the excluded ones too


class Saved(NamedTuple):
    number: int
    name: str
    criteria: str
    per: str
    owner: str
    created: str
    frozen: Freezing | None


class Decision(NamedTuple):
    included: bool
    reason: str
    who: str
    version: int  # of the report, when it was decided
    time: str


class FrozenHit(NamedTuple):
    tumors: tuple[int, ...]
    unsure: bool
    summary: Summary


class SavedCohorts:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._rows = database.rows

    def add(self, name: str, criteria: str, per: str, owner: str, decided_as: int | None = None) -> Saved:
        """`decided_as` is a cohort whose decisions the new one starts with."""
        name = " ".join(name.split())
        if not name or len(name) > _LONGEST_NAME or not name.isprintable():
            raise CohortError(f"a cohort needs a name of up to {_LONGEST_NAME} printable characters")
        with self._database.transaction():
            if self._rows("SELECT 1 FROM cohorts WHERE name = ?", name):
                raise CohortError("a cohort has this name already; choose another")
            insert = "INSERT INTO cohorts (name, criteria, per, owner) VALUES (?, ?, ?, ?) RETURNING number"
            [(number,)] = self._rows(insert, name, criteria, per, owner)
            copy = "SELECT ?, report, included, reason, who, version, time FROM decisions WHERE cohort = ?"
            self._rows(f"INSERT INTO decisions {copy}", number, decided_as)
            return self.get(number)

    def all(self) -> list[Saved]:
        return [_saved(*row) for row in self._rows("SELECT * FROM cohorts ORDER BY number DESC")]

    def get(self, number: int) -> Saved:
        if not (found := self._rows("SELECT * FROM cohorts WHERE number = ?", min(number, 1 << 62))):
            raise CohortError("no cohort has this number")
        return _saved(*found[0])

    def revise(self, number: int, criteria: str, per: str) -> None:
        with self._database.transaction():
            self._must_be_live(number)
            self._rows("UPDATE cohorts SET criteria = ?, per = ? WHERE number = ?", criteria, per, number)

    def delete(self, number: int) -> None:
        with self._database.transaction():
            for table, column in (("cohorts", "number"), ("decisions", "cohort"), ("frozen_hits", "cohort")):
                self._rows(f"DELETE FROM {table} WHERE {column} = ?", number)

    def decisions(self, number: int) -> dict[str, Decision]:
        rows = self._rows("SELECT report, included, reason, who, version, time FROM decisions WHERE cohort = ?", number)
        return {report: Decision(bool(included), *rest) for report, included, *rest in rows}

    def decide(self, number: int, report_id: str, included: bool | None, reason: str, who: str) -> None:
        """With None, the hit is unreviewed again."""
        reason = " ".join(reason.split())
        if len(reason) > _LONGEST_REASON or not reason.isprintable():
            raise CohortError(f"a reason has up to {_LONGEST_REASON} printable characters")
        if included is False and not reason:
            raise CohortError("give a reason for the exclusion")
        with self._database.transaction():
            self._must_be_live(number)
            self._rows("DELETE FROM decisions WHERE cohort = ? AND report = ?", number, report_id)
            if included is not None:
                insert = "INSERT INTO decisions (cohort, report, included, reason, who, version)"
                select = "SELECT ?, id, ?, ?, ?, version FROM reports WHERE id = ?"
                self._rows(f"{insert} {select}", number, included, reason, who, report_id)

    def freeze(self, saved: Saved, freezing: Freezing, hits: Iterable[FrozenHit]) -> None:
        """`hits` is read inside the transaction, so a report that is being erased can't come back with it."""
        with self._database.transaction():
            if self._must_be_live(saved.number) != saved:
                raise CohortError("the criteria have just been changed; look at the cohort again")
            self._rows("UPDATE cohorts SET frozen = ? WHERE number = ?", msgspec.json.encode(freezing), saved.number)
            for tumors, unsure, summary in hits:
                parts = map(msgspec.json.encode, ((tumors, unsure), summary._replace(id="", patient=None)))
                insert = "INSERT INTO frozen_hits VALUES (?, ?, ?, ?, ?)"
                self._rows(insert, saved.number, summary.id, summary.patient, *parts)

    def frozen_hits(self, number: int) -> list[tuple[str, str | None, tuple[int, ...], bool]]:
        """Each report with its patient, its matching tumors and whether it was unsure."""
        rows = self._rows("SELECT report, patient, hit FROM frozen_hits WHERE cohort = ? ORDER BY report", number)
        return [
            (key, patient, *msgspec.json.decode(hit, type=tuple[tuple[int, ...], bool])) for key, patient, hit in rows
        ]

    def frozen_summaries(self, number: int, ids: Iterable[str]) -> Iterable[Summary]:
        select = "SELECT patient, summary FROM frozen_hits WHERE cohort = ? AND report = ?"
        for report_id in ids:
            for patient, summary in self._rows(select, number, report_id):
                yield msgspec.json.decode(summary, type=Summary)._replace(id=report_id, patient=patient)

    def _must_be_live(self, number: int) -> Saved:
        if (saved := self.get(number)).frozen:
            raise CohortError("a frozen cohort can't be changed; continue with a copy of it")
        return saved


def _saved(number: int, name: str, criteria: str, per: str, owner: str, created: str, frozen: bytes | None) -> Saved:
    return Saved(
        number, name, criteria, per, owner, created, msgspec.json.decode(frozen, type=Freezing) if frozen else None
    )
