"""The sentences that curators have marked, the recogniser's model, and the names that it has found.

A mark is offsets into one version of a report, so it stays right when the report changes. Triggers take a version's
marks and names with it, and the model too if it has learned from that report.
"""

from collections.abc import Iterable
from typing import NamedTuple

import msgspec

from kg.archive.database import Database
from kg.recogniser import NAMES


class Labelled(NamedTuple):
    start: int
    end: int
    category: str


class Mark(NamedTuple):
    """A sentence with all its entities."""

    report: str
    version: int
    start: int
    end: int
    entities: tuple[Labelled, ...] | None  # None: it was skipped
    hidden: tuple[tuple[int, int], ...] = ()  # what was masked for the curator, and so has no known label
    check: bool = False  # it was drawn at random to measure the model, which therefore doesn't learn it
    who: str = ""


class Point(NamedTuple):
    """One training, on the learning curve."""

    number: int
    time: str
    sentences: int  # marked ones that it learned
    words: int
    checks: int  # sentences that it was measured on
    precision: float | None
    recall: float | None
    f1: float | None
    baseline: float | None  # the F1 there of what it started from


class Saved(NamedTuple):
    """The model, without its weights."""

    number: int
    state: str  # of what it learned from
    masks: bool  # whether the names that it finds are hidden


class Marks:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._rows = database.rows

    def text(self, report: str, version: int) -> str | None:
        found = self._rows("SELECT text FROM versions WHERE id = ? AND version = ?", report, version)
        return found[0][0] if found else None

    def current(self) -> list[tuple[str, int]]:
        return self._rows("SELECT id, version FROM reports ORDER BY id")

    def all(self, report: str | None = None) -> list[Mark]:
        chosen = ("WHERE report = ?", report) if report is not None else ("",)
        select = "SELECT report, version, start, end, entities, hidden, is_check, who FROM marks {} ORDER BY number"
        return [
            Mark(report, version, start, end, _entities(entities), _spans(hidden), bool(check), who)
            for report, version, start, end, entities, hidden, check, who in self._rows(
                select.format(chosen[0]), *chosen[1:]
            )
        ]

    def add(self, mark: Mark) -> None:
        """Does nothing where the version has been erased since."""
        self._rows(
            "INSERT INTO marks (report, version, start, end, entities, hidden, is_check, who) "
            "SELECT id, version, ?3, ?4, ?5, ?6, ?7, ?8 FROM versions WHERE id = ?1 AND version = ?2",
            *mark[:4],
            *map(msgspec.json.encode, mark[4:6]),
            *mark[6:],
        )

    def remove(self, mark: Mark) -> None:
        self._rows("DELETE FROM marks WHERE report = ? AND version = ? AND start = ?", *mark[:3])

    def state(self) -> str:
        """Changes with every mark that comes or goes."""
        return "{}-{}".format(*self._rows("SELECT count(*), coalesce(max(number), 0) FROM marks")[0])

    def model(self) -> Saved | None:
        return next((Saved(*row) for row in self._rows("SELECT number, state, masks FROM recogniser")), None)

    def weights(self) -> tuple[int, bytes] | None:
        return next(iter(self._rows("SELECT number, weights FROM recogniser")), None)

    def save_model(
        self, weights: bytes, state: str, masks: bool, sources: Iterable[tuple[str, int]], point: Point
    ) -> Point | None:
        """Returns None, and saves nothing, if a report that it learned from was erased meanwhile."""
        with self._database.transaction():
            sources = list(sources)
            if not all(self._rows("SELECT 1 FROM versions WHERE id = ? AND version = ?", *each) for each in sources):
                return None
            [saved] = self._rows(
                f"INSERT INTO trainings ({', '.join(Point._fields[2:])}) VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING *",
                *point[2:],
            )
            self._rows("DELETE FROM recogniser")
            self._rows("INSERT INTO recogniser VALUES (?, ?, ?, ?)", saved[0], state, masks, weights)
            for report, _ in sources:
                self._rows("INSERT OR IGNORE INTO recogniser_sources VALUES (?)", report)
        return Point(*saved)

    def curve(self) -> list[Point]:
        return [Point(*row) for row in self._rows("SELECT * FROM trainings ORDER BY number")]

    def unread(self, model: int) -> list[tuple[str, int]]:
        read = "SELECT 1 FROM recognised WHERE report = id AND version = reports.version AND model = ?"
        return self._rows(f"SELECT id, version FROM reports WHERE NOT EXISTS ({read}) ORDER BY id", model)

    def save_names(self, model: int, found: Iterable[tuple[str, int, list[str]]]) -> None:
        with self._database.transaction():
            for report, version, names in found:
                self._rows(
                    "INSERT OR REPLACE INTO recognised SELECT id, version, ?3, ?4 FROM versions "
                    "WHERE id = ?1 AND version = ?2",
                    *(report, version, model, msgspec.json.encode(names)),
                )

    def names(self, report: str) -> tuple[set[str], bool]:
        """Those found or marked in any version of the report, and whether a model has read the current one."""
        found = self._rows(
            "SELECT names, version = (SELECT version FROM reports WHERE id = ?1) FROM recognised WHERE report = ?1",
            report,
        )
        names = {name for listed, _ in found for name in msgspec.json.decode(listed)}
        for mark in self.all(report):
            if spans := [entity for entity in mark.entities or () if entity.category in NAMES]:
                text = self.text(report, mark.version) or ""
                names.update(text[start:end] for start, end, _ in spans)
        return names, any(current for _, current in found)


_entities = msgspec.json.Decoder(tuple[Labelled, ...] | None).decode
_spans = msgspec.json.Decoder(tuple[tuple[int, int], ...]).decode
