"""The phrases that wait for a curator, by report, and those that were turned down."""

import hmac
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import orjson

from kg.archive.database import Database
from kg.knowledge.spelling import word_keys

READER = "reader"  # the source of the phrases that come with a reading


class Candidate(NamedTuple):
    """A stretch of a report that may deserve a place in the vocabulary."""

    start: int
    end: int
    kind: str = "phrase"  # a concept's kind, `relation`, or `phrase` where that is not known
    weight: float = 1.0  # how likely it is to be a finding
    wording: str = ""  # where that is not the text's own


class Keyed(NamedTuple):
    """A phrase's first place in a report, with the weight of all its places there."""

    key: str  # its words in their normal form
    kind: str
    start: int
    end: int
    weight: float


class Place(NamedTuple):
    report: str
    source: str
    key: str
    kind: str
    start: int
    end: int


def keyed(text: str, candidates: Iterable[Candidate]) -> list[Keyed]:
    found: dict[str, Keyed] = {}
    for start, end, kind, weight, wording in candidates:
        key = wording or " ".join(word_keys(text[start:end]))
        earlier = found.get(key)
        found[key] = (
            earlier._replace(weight=earlier.weight + weight) if earlier else Keyed(key, kind, start, end, weight)
        )
    return [each for key, each in found.items() if key]


class Phrases:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._rows = database.rows

    def replace(self, report_id: str, source: str, phrases: Sequence[Keyed]) -> None:
        self._rows("DELETE FROM phrases WHERE report = ? AND source = ?", report_id, source)
        if phrases:
            columns = ", ".join(f"json_extract(value, '$[{at}]')" for at in range(len(Keyed._fields)))
            rows = orjson.dumps(list(map(tuple, phrases))).decode()
            self._rows(f"INSERT INTO phrases SELECT ?, ?, {columns} FROM json_each(?)", report_id, source, rows)

    def count(self) -> int:
        return int(self._rows("SELECT count(*) FROM phrases")[0][0])

    def heaviest(self, most: int) -> list[tuple[str, float]]:
        select = "SELECT key, sum(weight) AS total FROM phrases GROUP BY key ORDER BY total DESC, key LIMIT ?"
        return self._rows(select, most)

    def places(self, key: str, most: int) -> list[Place]:
        select = "SELECT report, source, key, kind, start, end FROM phrases WHERE key = ? ORDER BY weight DESC LIMIT ?"
        return [Place(*row) for row in self._rows(select, key, most)]

    def count_reports(self, keys: Sequence[str]) -> int:
        select = "SELECT count(DISTINCT report) FROM phrases WHERE key IN (SELECT value FROM json_each(?))"
        return int(self._rows(select, orjson.dumps(keys).decode())[0][0])

    def digest(self, key: str) -> str:
        return hmac.digest(self._secret, key.encode(errors="replace"), "sha256")[:8].hex()

    def rejected(self) -> dict[str, tuple[str, str]]:
        """By digest: who, and when."""
        return {digest: (who, time) for digest, who, time in self._rows("SELECT digest, who, time FROM rejections")}

    def reject(self, keys: Iterable[str], who: str) -> None:
        with self._database.transaction():
            for key in keys:
                self._rows("INSERT OR REPLACE INTO rejections (digest, who) VALUES (?, ?)", self.digest(key), who)

    def restore(self, keys: Iterable[str]) -> None:
        with self._database.transaction():
            for key in keys:
                self._rows("DELETE FROM rejections WHERE digest = ?", self.digest(key))

    @cached_property
    def _secret(self) -> bytes:
        return self._database.secret("phrases")
