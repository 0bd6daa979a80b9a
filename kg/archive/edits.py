"""The log of a practice's edits to the vocabulary. Nothing in it ever changes."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec

from kg.archive.database import Database, WorkspaceError
from kg.errors import EditError
from kg.knowledge.changes import Change, summary

_SELECT = """SELECT e.number, e.time, e.who, e.note, e.changes, e.undoes, later.number
    FROM edits AS e LEFT JOIN edits AS later ON later.undoes = e.number"""


class Edit(NamedTuple):
    number: int
    time: str  # UTC
    who: str
    note: str
    changes: tuple[Change, ...]  # of an undo, those that it took back
    undoes: int | None
    undone_by: int | None

    @property
    def stands(self) -> bool:
        return not (self.undoes or self.undone_by)

    def __str__(self) -> str:
        what = f"{self.note}: {summary(self.changes)}" if self.note else summary(self.changes)
        return f"undo edit {self.undoes} ({what})" if self.undoes else what

    def as_json(self) -> dict[str, Any]:
        return self._asdict() | {"changes": msgspec.to_builtins(self.changes), "summary": str(self)}


class Edits:
    def __init__(self, database: Database) -> None:
        self._rows = database.rows

    def revision(self) -> int:
        """The number of the last edit or undo."""
        return int(self._rows("SELECT coalesce(max(number), 0) FROM edits")[0][0])

    def after(self, revision: int = 0) -> list[Edit]:
        return [_edit(*row) for row in self._rows(f"{_SELECT} WHERE e.number > ? ORDER BY e.number", revision)]

    def get(self, number: int) -> Edit:
        if not (found := self._rows(f"{_SELECT} WHERE e.number = ?", max(0, min(number, 1 << 62)))):
            raise EditError("no edit has this number")
        return _edit(*found[0])

    def add(self, changes: Sequence[Change], who: str, note: str, undoes: int | None) -> Edit:
        insert = "INSERT INTO edits (who, note, changes, undoes) VALUES (?, ?, ?, ?) RETURNING number"
        return self.get(self._rows(insert, who, note, msgspec.json.encode(changes), undoes)[0][0])

    def may_have_aliases(self) -> bool:
        """Whether any concept was ever renamed or merged."""
        either = """instr(changes, CAST('"do":"rename"' AS BLOB)) OR instr(changes, CAST('"do":"merge"' AS BLOB))"""
        return bool(self._rows(f"SELECT 1 FROM edits WHERE {either} LIMIT 1"))


def _edit(number: int, time: str, who: str, note: str, changes: bytes, undoes: int | None, later: int | None) -> Edit:
    try:
        return Edit(number, time, who, note, msgspec.json.decode(changes, type=tuple[Change, ...]), undoes, later)
    except msgspec.DecodeError:
        raise WorkspaceError(f"edit {number} of the vocabulary is damaged; restore a backup") from None
