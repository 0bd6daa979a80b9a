"""Taking a report or a patient out of every table.

A row goes if its column `report` or `patient` holds an erased id, so a new table is
covered by naming its columns so. Where people may have typed an id into other text, a keyed hash takes its place.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import quote

from kg.archive.audit import Audit
from kg.archive.backlog import Backlog, Chore
from kg.archive.database import Database
from kg.archive.words import WordIndex

_OWN_ID = ("reports", "versions")  # here a report's id is the column `id`
TYPED = (  # tables and columns
    ("audit", "detail"),
    ("cohorts", "name"),
    ("decisions", "reason"),
    ("edits", "note"),
    ("labels", "question"),
    ("labels", "seeds"),
)
_SHORT = 4  # a shorter id may as well be a number or a marker, and counts only in quotes or in an IRI


class Erased(NamedTuple):
    """What an erasure took, or would take. False if that is nothing."""

    reports: list[str]
    versions: int  # theirs, and those of other reports that were once filed under the patient

    def __bool__(self) -> bool:
        return self.versions > 0


class Erasure:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._rows = database.rows

    def extent(self, report: str | None, patient: str | None) -> Erased:
        # A report is the patient's whom its current version names, or else whom the last one did. One that was
        # corrected to another patient only loses the versions that were filed under this one.
        own = """SELECT id FROM versions WHERE id = ?1 UNION SELECT id FROM versions AS named WHERE patient = ?2
            AND patient = coalesce(
                (SELECT patient FROM reports JOIN versions USING (id, version) WHERE id = named.id),
                (SELECT patient FROM versions WHERE id = named.id AND patient IS NOT NULL ORDER BY version DESC))"""
        count = f"SELECT count(*) FROM versions WHERE patient = ?2 OR id IN ({own})"
        return Erased([row[0] for row in self._rows(own, report, patient)], self._rows(count, report, patient)[0][0])

    def erase(self, report: str | None, patient: str | None) -> Erased:
        """Deletes the rows, and notes in the same transaction that their bytes are still to be cleared."""
        backlog = Backlog(self._database)
        with self._database.transaction():
            if not (erased := self.extent(report, patient)):
                return erased
            named = "SELECT patient FROM versions WHERE id = ? AND patient IS NOT NULL"
            patients = {row[0] for report_id in erased.reports for row in self._rows(named, report_id)}
            self._delete("report", erased.reports)
            gone = {each for each in patients if not self._rows("SELECT 1 FROM versions WHERE patient = ?", each)}
            gone |= {patient} if patient else set()
            self._delete("patient", gone)
            for each in (*erased.reports, *gone):
                self._redact(each)
            for report_id in erased.reports:
                backlog.queue(report_id)
            WordIndex(self._database).start_afresh()
            backlog.owe(Chore.SCRUB)
        return erased

    def columns(self, kind: str) -> list[tuple[str, str]]:
        """Each table and column that holds the id of a `report`, or of a `patient`."""
        everywhere = self._rows(
            "SELECT t.name, c.name FROM sqlite_schema AS t, pragma_table_info(t.name) AS c WHERE t.type = 'table'"
        )
        return [(t, c) for t, c in everywhere if ("report" if c == "id" and t in _OWN_ID else c) == kind]

    def _redact(self, name: str) -> None:
        spellings = (name, quote(name, safe=""))
        either = "|".join(map(re.escape, spellings))
        inside = (
            r"(?<![^\W_])(?:{})(?![^\W_])" if len(name) >= _SHORT else r"(?:(?<=[\"'])|(?<=report:))(?:{})(?=[\"'>#])"
        )
        pattern = re.compile(rf"(⟦\w+⟧)|{inside.format(either)}", re.IGNORECASE)
        reference = Audit(self._database).reference(name)
        for table, column in TYPED:
            holding = " OR ".join([f"instr(lower({column}), lower(?))"] * 2)
            for row, text in self._rows(f"SELECT rowid, {column} FROM {table} WHERE {holding}", *spellings):
                redacted = pattern.sub(lambda found: found[1] or reference, text)
                self._rows(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", redacted, row)

    def _delete(self, kind: str, ids: Iterable[str]) -> None:
        for table, column in self.columns(kind):
            for value in ids:
                self._rows(f'DELETE FROM "{table}" WHERE "{column}" = ?', value)
