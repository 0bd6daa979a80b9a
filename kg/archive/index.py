"""The results of every tumor, inverted, so that a cohort needs no pass over reports.

Triggers fill it from `reports.results`. So it changes in the same transaction as the report, whatever writes that.
"""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import orjson

if TYPE_CHECKING:
    from kg.archive.database import Database

_FILL = """
    DELETE FROM scopes WHERE report = NEW.id;
    INSERT INTO scopes (report, place, tumor, patient, facets)
        SELECT NEW.id, key, json_extract(value, '$[0]'), patient,
            json_extract(value, '$[1]') || coalesce('year ' || substr(date, 1, 4) || char(10), '')
        FROM versions, json_each(CAST(NEW.results AS TEXT)) WHERE versions.id = NEW.id AND version = NEW.version;
    INSERT INTO results
        SELECT json_extract(value, '$[0]'), json_extract(value, '$[1]'), number, json_extract(value, '$[2]')
        FROM scopes, json_each(CAST(NEW.results AS TEXT), '$[' || place || '][2]') WHERE report = NEW.id;
    INSERT INTO results
        SELECT key, value, number, 0
        FROM versions, json_each(json_set(CAST(details AS TEXT), '$.date', date)), scopes
        WHERE versions.id = NEW.id AND version = NEW.version AND report = NEW.id
            AND key IN ('date', 'sex', 'age') AND value IS NOT NULL;
"""
INDEX_SCHEMA = (
    """CREATE TABLE scopes (
        number INTEGER PRIMARY KEY AUTOINCREMENT, report TEXT NOT NULL, place INTEGER NOT NULL,
        tumor INTEGER NOT NULL, patient TEXT, facets TEXT NOT NULL)""",
    "CREATE INDEX reports_by_pipeline ON reports (pipeline)",  # every search says how many are stale
    "CREATE INDEX scopes_by_report ON scopes (report)",
    """CREATE TABLE results (
        edge TEXT NOT NULL, value NOT NULL, scope INTEGER NOT NULL, doubt INTEGER NOT NULL,
        PRIMARY KEY (edge, value, scope)) WITHOUT ROWID""",
    "CREATE INDEX results_by_scope ON results (scope)",
    f"CREATE TRIGGER report_added AFTER INSERT ON reports BEGIN {_FILL} END",
    f"CREATE TRIGGER report_read_again AFTER UPDATE OF results ON reports BEGIN {_FILL} END",
    "CREATE TRIGGER report_deleted AFTER DELETE ON reports BEGIN DELETE FROM scopes WHERE report = OLD.id; END",
    "CREATE TRIGGER scope_deleted AFTER DELETE ON scopes BEGIN DELETE FROM results WHERE scope = OLD.number; END",
)
_SUMMARIES = """
    SELECT reports.id, reports.version, patient, date, json_extract(CAST(details AS TEXT), '$.sex'),
        json_extract(CAST(details AS TEXT), '$.age'), results
    FROM json_each(?) CROSS JOIN reports ON reports.id = value
        CROSS JOIN versions ON versions.id = reports.id AND versions.version = reports.version
"""
_AT_ONCE = 500
_COMPARISONS = {sign: f"value {sign} ?" for sign in ("=", "!=", "<", "<=", ">", ">=")}

Value = str | int | float


class Entry(NamedTuple):
    """One tumor on its way into the index. `reports.results` is a JSON array of these."""

    tumor: int
    facets: str  # a line for each: its edge, a space and its value
    results: list[tuple[str, Value, int]]  # edge, value and doubt


class Table(NamedTuple):
    """Every scope, by its number."""

    report: dict[int, str]
    tumor: dict[int, int]
    facets: dict[int, str]
    patient: dict[str, str]  # of those reports that name one


class Summary(NamedTuple):
    """A report without its text."""

    id: str
    version: int
    patient: str | None
    date: str | None
    sex: str | None
    age: int | None
    entries: list[Entry]


class Index:
    def __init__(self, database: Database) -> None:
        self.database, self.reading = database, database.reading
        self._rows = database.rows
        self._cached: tuple[object, Table] | None = None

    def table(self) -> Table:
        """Kept until a report changes. Numbers are never used again, so the highest and the count tell."""
        [state] = self._rows("SELECT (SELECT max(number) FROM scopes), (SELECT count(*) FROM scopes)")
        if not self._cached or self._cached[0] != state:
            rows = self._rows("SELECT number, report, tumor, facets, patient FROM scopes")
            report, tumor, facets = ({row[0]: row[column] for row in rows} for column in (1, 2, 3))
            self._cached = state, Table(report, tumor, facets, {row[1]: row[4] for row in rows if row[4]})
        return self._cached[1]

    def having(
        self, edges: Sequence[str], values: Sequence[Value], bounds: Sequence[tuple[str, Value]], doubt: int
    ) -> tuple[set[int], set[int]]:
        """The scopes with such a result, and those of them where it has less than this doubt."""
        tests = [f"edge IN ({', '.join('?' * len(edges))})", *(_COMPARISONS[sign] for sign, _ in bounds)]
        if values:
            tests.append(f"value IN ({', '.join('?' * len(values))})")
        [(firm, doubtful)] = self._rows(
            "SELECT json_group_array(scope) FILTER (WHERE doubt < ?1), json_group_array(scope) "
            f"FILTER (WHERE doubt >= ?1) FROM results WHERE {' AND '.join(tests)}",
            doubt,
            *edges,
            *(bound for _, bound in bounds),
            *values,
        )
        sure = set(orjson.loads(firm))
        return sure if doubtful == "[]" else sure.union(orjson.loads(doubtful)), sure

    def summaries(self, ids: Sequence[str]) -> Iterator[Summary]:
        """In the order of the ids, without those that are gone."""
        for at in range(0, len(ids), _AT_ONCE):
            for *heading, entries in self._rows(_SUMMARIES, orjson.dumps(ids[at : at + _AT_ONCE]).decode()):
                yield Summary._make((*heading, list(map(Entry._make, orjson.loads(entries)))))

    def of_the_same_patient(self, report_id: str) -> list[str]:
        select = """SELECT id FROM reports JOIN versions USING (id, version) WHERE patient =
            (SELECT patient FROM reports JOIN versions USING (id, version) WHERE id = ?)
            ORDER BY date IS NULL, date, id"""
        return [row[0] for row in self._rows(select, report_id)]
