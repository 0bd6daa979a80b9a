"""What the archive has taken in and the files around it don't show yet."""

from collections.abc import Iterable
from enum import StrEnum

from kg.archive.database import Database


class Chore(StrEnum):
    """Work on the whole workspace, which the next start takes up if it was cut short."""

    REBUILD = "rebuild"
    SCRUB = "scrub"  # a rebuild that also clears every file of what was erased


class Backlog:
    """Each change to a report has a ticket. Served tickets stay until the next rebuild or compaction, because
    those work beside other writers and must learn what they have missed."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self._rows = database.rows

    def queue(self, report_id: str) -> int:
        """Call it in the transaction that changes the report."""
        return int(self._rows("INSERT INTO tickets (report) VALUES (?) RETURNING ticket", report_id)[0][0])

    def last_served(self) -> int:
        return int(self._rows("SELECT ticket FROM served")[0][0])

    def last_issued(self) -> int:
        return int(self._rows("SELECT coalesce(max(ticket), (SELECT ticket FROM served)) FROM tickets")[0][0])

    def after(self, ticket: int) -> dict[str, int]:
        """The reports that have changed since a ticket, each with its last one."""
        return dict(self._rows("SELECT report, ticket FROM tickets WHERE ticket > ? ORDER BY ticket", ticket))

    def pending(self) -> dict[str, int]:
        return self.after(self.last_served())

    def mark_served(self, up_to: int) -> None:
        self._rows("UPDATE served SET ticket = max(ticket, ?)", up_to)

    def forget_served(self) -> None:
        self._rows("DELETE FROM tickets WHERE ticket <= (SELECT ticket FROM served)")

    def owe(self, chore: Chore) -> None:
        self._rows("INSERT INTO chores (chore) VALUES (?)", chore)

    def chores(self) -> dict[int, Chore]:
        return {number: Chore(chore) for number, chore in self._rows("SELECT number, chore FROM chores")}

    def mark_done(self, chores: Iterable[int]) -> None:
        if last := max(chores, default=0):
            self._rows("DELETE FROM chores WHERE number <= ?", last)
