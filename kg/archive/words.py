"""Which reports have a word, and which a concept: how an edit finds the few that it may change."""

from collections.abc import Collection, Iterable, Sequence

from kg.archive.database import Database

Alternatives = Collection[Sequence[str]]  # one of them must be in a report, with all its words


class WordIndex:
    def __init__(self, database: Database) -> None:
        self._rows = database.rows
        self._cached: tuple[object, dict[str, int]] | None = None

    def catch_up(self) -> None:
        """Call it in a transaction. One statement for many reports is several times faster than a trigger for each."""
        self._rows(
            """INSERT INTO words (rowid, text) SELECT number, text
            FROM worded CROSS JOIN reports ON reports.id = report CROSS JOIN versions USING (id, version)
            WHERE number > (SELECT coalesce(max(id), 0) FROM words_docsize) ORDER BY number"""
        )

    def start_afresh(self) -> None:
        """The only way to take a report's words out of the index, which doesn't keep their texts."""
        self._rows("INSERT INTO words (words) VALUES ('delete-all')")
        self.catch_up()

    def dictionary(self) -> dict[str, int]:
        """Each word, in small letters and without accents, with about the number of reports that have it."""
        [state] = self._rows("SELECT max(id), count(*) FROM words_docsize")
        if not self._cached or self._cached[0] != state:
            self._rows("CREATE VIRTUAL TABLE IF NOT EXISTS temp.dictionary USING fts5vocab(main, words, row)")
            self._cached = state, dict(self._rows("SELECT term, doc FROM temp.dictionary"))
        return self._cached[1]

    def holding(self, wanted: Sequence[Alternatives]) -> set[str]:
        """The reports that meet each of these."""
        if not wanted or not all(wanted):
            return set()
        query = " AND ".join(_joined("OR", (_joined("AND", map(_quoted, words)) for words in each)) for each in wanted)
        select = "SELECT report FROM worded WHERE number IN (SELECT rowid FROM words WHERE words MATCH ?)"
        return {row[0] for row in self._rows(select, query)}

    def text(self, report_id: str) -> str:
        found = self._rows("SELECT text FROM reports JOIN versions USING (id, version) WHERE id = ?", report_id)
        return found[0][0] if found else ""

    def note_mentions(self, report_id: str, labels: Iterable[str]) -> None:
        self._rows("INSERT OR REPLACE INTO mentions (report, labels) VALUES (?, ?)", report_id, "|".join(labels))

    def mentioning(self, labels: set[str]) -> set[str]:
        """The reports whose reading has one of these concepts, in whatever role."""
        rows = self._rows("SELECT report, labels FROM mentions") if labels else ()
        return {report_id for report_id, own in rows if not labels.isdisjoint(own.split("|"))}

    def last_written(self) -> int:
        return int(self._rows("SELECT coalesce(max(number), 0) FROM mentions")[0][0])

    def written_after(self, number: int) -> set[str]:
        return {row[0] for row in self._rows("SELECT report FROM mentions WHERE number > ?", number)}

    def unindexed(self) -> list[str]:
        """The reports that an edit would pass over."""
        select = "SELECT id FROM reports WHERE id NOT IN (SELECT report FROM worded)"
        return [row[0] for row in self._rows(select)]

    def mend(self) -> None:
        self._rows("INSERT INTO worded (report) SELECT id FROM reports WHERE id NOT IN (SELECT report FROM worded)")


def _quoted(word: str) -> str:
    return '"{}"'.format(word.replace('"', '""'))


def _joined(operator: str, parts: Iterable[str]) -> str:
    return f"({f' {operator} '.join(parts)})"
