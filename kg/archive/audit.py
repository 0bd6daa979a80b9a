"""The audit log. It names reports by a keyed hash, so that it keeps nothing of one that was erased."""

import hmac
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from kg.archive.database import Database

GONE = "(no longer here)"
_SIZE = 8
REFERENCE = re.compile(r"⟦([0-9a-f]{16})⟧")
_PAGE = 1000


class Entry(NamedTuple):
    number: int
    time: str  # UTC
    who: str
    via: str  # password, token or command line
    role: str
    action: str
    outcome: str
    detail: str
    reports: list[str]


def as_rows(entries: Iterable[Entry]) -> Iterator[Iterable[object]]:
    yield Entry._fields
    yield from ((*entry[:-1], "; ".join(entry.reports)) for entry in entries)


class Audit:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._rows = database.rows

    def record(
        self, who: str, via: str, role: str, action: str, outcome: str, detail: str = "", reports: Iterable[str] = ()
    ) -> None:
        """`detail` must be free of identifiers, and name a report only by its `reference`."""
        self._rows(
            "INSERT INTO audit (who, via, role, action, outcome, detail, reports) VALUES (?, ?, ?, ?, ?, ?, ?)",
            *(who, via, role, action, outcome, detail, b"".join(map(self._hash, dict.fromkeys(reports)))),
        )

    def reference(self, report_id: str) -> str:
        return f"⟦{self._hash(report_id).hex()}⟧"

    def entries(
        self,
        *,
        who: str | None = None,
        action: str | None = None,
        report: str | None = None,
        since: str | None = None,
        until: str | None = None,
        before: int | None = None,
    ) -> Iterator[Entry]:
        """The newest first. `since` and `until` are ISO dates and count as inside; `before` is an entry's number."""
        filters = {
            "(instr(reports, ?1) OR instr(detail, lower(hex(?1))))": report and self._hash(report),
            "who = ? COLLATE NOCASE": who,
            "action = ?": action,
            "time >= ?": since,
            "substr(time, 1, 10) <= ?": until,
        }
        given = {condition: value for condition, value in filters.items() if value}
        select = f"SELECT * FROM audit WHERE {' AND '.join([*given, 'number < ?'])} ORDER BY number DESC LIMIT {_PAGE}"
        ids = {self._hash(row[0]): row[0] for row in self._rows("SELECT DISTINCT id FROM versions")}
        while rows := self._rows(select, *given.values(), before or 1 << 62):
            for number, time, name, via, role, what, outcome, detail, hashes in rows:
                detail = REFERENCE.sub(lambda found: ids.get(bytes.fromhex(found[1]), GONE), detail)
                reports = [ids.get(hashes[at : at + _SIZE], GONE) for at in range(0, len(hashes), _SIZE)]
                yield Entry(number, time, name, via, role, what, outcome, detail, reports)
            before = rows[-1][0]

    def actions(self) -> list[str]:
        return [row[0] for row in self._rows("SELECT DISTINCT action FROM audit ORDER BY action")]

    @cached_property
    def _key(self) -> bytes:
        return self._database.secret("audit")

    def _hash(self, report_id: str) -> bytes:
        return hmac.digest(self._key, report_id.encode(errors="replace"), "sha256")[:_SIZE]
