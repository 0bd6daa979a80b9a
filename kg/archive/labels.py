"""Labels, and what people have said of reports under them."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

import msgspec

from kg.archive.backlog import Backlog
from kg.archive.database import Database, as_json
from kg.archive.label_schema import OWNED
from kg.errors import PathKGError

MOST_ANSWERS = 50
SURE = 0.9  # a cohort flags the hits that rest on a less probable label
LONGEST_NAME, _LONGEST_QUESTION = 80, 500
_DEFINITIONS = "SELECT number, name, question, answers, declared, seeds, owner, created, taught, revision FROM labels"


class LabelError(PathKGError):
    """A label can't be made, taught or trained so."""


class UnknownLabel(LabelError):
    pass


class Seed(NamedTuple):
    """A first guess at the reports that have an answer."""

    answer: str
    criteria: str = ""
    words: tuple[str, ...] = ()  # any of these words or phrases, where it is not denied


class Definition(NamedTuple):
    number: int
    name: str
    question: str
    answers: tuple[str, ...]
    declared: bool  # a person listed the answers; otherwise they are whatever the gold files hold
    seeds: tuple[Seed, ...]
    owner: str
    created: str
    taught: int
    revision: int

    def answer(self, typed: str) -> str:
        """Its own spelling of an answer."""
        if found := next((each for each in self.answers if folded(each) == folded(typed)), None):
            return found
        raise LabelError(f"the answers of {self.name} are {', '.join(self.answers)}")


class Answer(NamedTuple):
    answer: str
    sample: bool  # it measures the model, and so never trains it
    who: str
    outdated: bool  # the report has a newer version
    overruled: str | None  # another person's answer, which this one replaced


class Reach(StrEnum):
    """The widest stretch of which a mark says something."""

    SENTENCE = "sentence"
    SECTION = "section"
    REPORT = "report"


class Mark(NamedTuple):
    report: str
    version: int
    start: int
    end: int
    answer: str
    supports: bool  # False for a rejected highlight
    reach: Reach
    who: str
    number: int = 0


class Standing(NamedTuple):
    """A report's label. It has none before the first model, unless a person gave it."""

    id: str
    label: str | None = None
    probability: float | None = None
    source: str | None = None  # gold from a person, silver from a model
    model: int | None = None  # its version


def folded(name: str) -> str:
    """Names are compared as criteria spell them."""
    return " ".join(unicodedata.normalize("NFKC", name).translate(_TYPOGRAPHY).casefold().split())


_TYPOGRAPHY = str.maketrans(dict.fromkeys("‐‑‒–—−", "-") | {"’": "'", "≥": ">=", "≤": "<=", "≠": "!="})


def checked_name(name: str, what: str) -> str:
    name = " ".join(name.split())
    if not name or len(name) > LONGEST_NAME or not name.isprintable() or set(name) & set('"“”„'):
        raise LabelError(f"{what} is 1 to {LONGEST_NAME} printable characters, without double quotes")
    return name


class LabelStore:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._rows = database.rows

    def all(self) -> list[Definition]:
        return [_definition(*row) for row in self._rows(f"{_DEFINITIONS} ORDER BY folded")]

    def find(self, name: str) -> Definition | None:
        found = self._rows(f"{_DEFINITIONS} WHERE folded = ?", folded(name)) if name.isprintable() else ()
        return _definition(*found[0]) if found else None

    def get(self, number: int) -> Definition:
        if not (found := self._rows(f"{_DEFINITIONS} WHERE number = ?", min(number, 1 << 62))):
            raise UnknownLabel("there is no such label")
        return _definition(*found[0])

    def add(self, name: str, answers: Iterable[str], question: str, owner: str, *, declared: bool) -> Definition:
        name, answers = checked_name(name, "a label's name"), _checked_answers(answers)
        if "/" in name or not name.strip("."):
            raise LabelError("a label's name is part of an address, so it has no slash and is more than dots")
        with self._database.transaction():
            if self.find(name):
                raise LabelError("a label has this name already; choose another")
            insert = "INSERT INTO labels (name, folded, question, answers, declared, owner) VALUES (?, ?, ?, ?, ?, ?)"
            values = name, folded(name), _checked_question(question), as_json(answers), declared, owner
            return self.get(self._rows(f"{insert} RETURNING number", *values)[0][0])

    def delete(self, number: int) -> None:
        with self._database.transaction():
            self._changed(number)
            self._rows("DELETE FROM labels WHERE number = ?", number)
            for table in OWNED:
                self._rows(f"DELETE FROM {table} WHERE label = ?", number)

    def set_seeds(self, number: int, seeds: Sequence[Seed]) -> None:
        with self._database.transaction():
            self._rows("UPDATE labels SET seeds = ?, taught = taught + 1 WHERE number = ?", as_json(seeds), number)

    def answers(self, number: int) -> dict[str, Answer]:
        """In the order in which they were given."""
        select = "SELECT report, answer, sample, who, label_answers.version != reports.version, overruled"
        rows = self._rows(
            f"{select} FROM label_answers JOIN reports ON id = report WHERE label = ? ORDER BY label_answers.rowid",
            number,
        )
        return {
            key: Answer(answer, bool(sample), who, bool(old), other) for key, answer, sample, who, old, other in rows
        }

    def give(
        self, number: int, answers: Mapping[str, str], who: str, *, sample: bool = False, replace: bool = False
    ) -> None:
        """A report stays on its side of the sample. With `replace`, earlier answers outside the sample go."""
        with self._database.transaction():
            label = self.get(number)
            if not label.declared:
                label = self._with_answers(label, sorted(set(answers.values())), replace)
            spelled = {typed: label.answer(typed) for typed in set(answers.values())}
            if replace:
                self._rows("DELETE FROM label_answers WHERE label = ? AND NOT sample", number)
            self._rows(
                """INSERT INTO label_answers (label, report, answer, sample, who, version)
                SELECT ?, reports.id, value, ?, ?, version FROM json_each(?) CROSS JOIN reports ON reports.id = key
                WHERE true ON CONFLICT DO UPDATE SET answer = excluded.answer, who = excluded.who,
                    version = excluded.version, time = excluded.time,
                    overruled = iif(who != excluded.who AND answer != excluded.answer, answer, NULL)""",
                *(number, sample, who, as_json({key: spelled[typed] for key, typed in answers.items()})),
            )
            self._changed(number, taught=not sample)

    def retract(self, number: int, report_id: str) -> None:
        """Takes back the answer and the marks."""
        with self._database.transaction():
            for table in ("label_answers", "label_marks"):
                self._rows(f"DELETE FROM {table} WHERE label = ? AND report = ?", number, report_id)
            self._changed(number)

    def marks(self, number: int) -> list[Mark]:
        """Those on the current version of their report, since offsets hold for no other."""
        select = "SELECT report, version, start, stop, answer, supports, reach, who, number FROM label_marks AS m"
        current = "version = (SELECT version FROM reports WHERE id = m.report)"
        rows = self._rows(f"{select} WHERE label = ? AND {current} ORDER BY number", number)
        return [Mark(*row)._replace(supports=bool(row[5]), reach=Reach(row[6])) for row in rows]

    def mark(self, number: int, mark: Mark) -> None:
        with self._database.transaction():
            self._changed(number)
            same = "label = ? AND report = ? AND version = ? AND start = ? AND stop = ? AND answer = ?"
            self._rows(f"DELETE FROM label_marks WHERE {same}", number, *mark[:5])
            insert = "INSERT INTO label_marks SELECT NULL, ?1, id, version, ?4, ?5, ?6, ?7, ?8, ?9 FROM reports"
            self._rows(f"{insert} WHERE id = ?2 AND version = ?3", number, *mark[:8])

    def unmark(self, number: int, mark: int) -> str:
        """Gives the mark's report."""
        with self._database.transaction():
            delete = "DELETE FROM label_marks WHERE label = ? AND number = ? RETURNING report"
            if not (gone := self._rows(delete, number, min(mark, 1 << 62))):
                raise UnknownLabel("the label has no such mark")
            self._changed(number)
            return str(gone[0][0])

    def standing(self, number: int, ids: Iterable[str] | None = None) -> list[Standing]:
        """Of the reports that have a label, by id."""
        select = "SELECT report, answer, probability, source, model FROM standing_labels WHERE label = ?"
        if ids is None:
            return list(map(Standing._make, self._rows(f"{select} ORDER BY report", number)))
        return [Standing(*row) for key in ids for row in self._rows(f"{select} AND report = ?", number, key)]

    def counts(self, number: int) -> dict[tuple[str, str], int]:
        """By answer and source."""
        select = "SELECT answer, source, count(*) FROM standing_labels WHERE label = ? GROUP BY answer, source"
        return {(answer, source): count for answer, source, count in self._rows(select, number)}

    def unlabelled(self, number: int) -> int:
        with self._database.reading():
            return int(self._rows("SELECT count(*) FROM reports")[0][0]) - sum(self.counts(number).values())

    def scopes(self, name: str, answers: Sequence[object], *, gold: bool) -> tuple[set[int], set[int]]:
        """The index's scopes of the reports with one of these answers, and those of them that need no review."""
        rows = self._rows(
            """SELECT number, probability >= ? FROM standing_labels CROSS JOIN scopes USING (report)
            WHERE label = ? AND answer IN (SELECT value FROM json_each(?)) AND (source = 'gold' OR NOT ?)""",
            *(SURE, (label := self.find(name)) and label.number, as_json(answers), gold),
        )
        return {scope for scope, _ in rows}, {scope for scope, sure in rows if sure}

    def patients(self) -> dict[str, str]:
        """For every report, by id, a name that is the same for all of one patient's."""
        named = "iif(patient IS NULL, 'report ' || id, 'patient ' || patient)"
        return dict(self._rows(f"SELECT id, {named} FROM reports JOIN versions USING (id, version) ORDER BY id"))

    def _with_answers(self, label: Definition, given: Sequence[str], replace: bool) -> Definition:
        """A model knows answers by their place, so it goes when they change."""
        kept = [each.answer for each in self.answers(label.number).values() if each.sample]
        kept += (*(mark.answer for mark in self.marks(label.number)), *(seed.answer for seed in label.seeds))
        answers = _checked_answers([*(each for each in label.answers if not replace or each in kept), *given])
        if set(answers) == set(label.answers):
            return label
        self._rows("UPDATE labels SET answers = ? WHERE number = ?", as_json(answers), label.number)
        self._rows("UPDATE label_models SET weights = NULL WHERE label = ?", label.number)
        for table in ("label_encoded", "label_predictions"):
            self._rows(f"DELETE FROM {table} WHERE label = ?", label.number)
        return label._replace(answers=answers)

    def _changed(self, number: int, *, taught: bool = True) -> None:
        self.get(number)
        self._rows("UPDATE labels SET taught = taught + ?, revision = revision + 1 WHERE number = ?", taught, number)
        Backlog(self._database).queue(NO_REPORT)


NO_REPORT = ""  # on a ticket that only brings the labels in the graph up to date


def _definition(*row: object) -> Definition:
    label = Definition._make(row)
    answers = msgspec.json.decode(str(label.answers), type=tuple[str, ...])
    seeds = msgspec.json.decode(str(label.seeds), type=tuple[Seed, ...])
    return label._replace(answers=answers, seeds=seeds, declared=bool(label.declared))


def _checked_answers(given: Iterable[str]) -> tuple[str, ...]:
    answers: dict[str, str] = {}
    for answer in given:
        answers.setdefault(folded(answer), checked_name(answer, "an answer"))
    if not 2 <= len(answers) <= MOST_ANSWERS:
        raise LabelError(f"a label has 2 to {MOST_ANSWERS} different answers, and this one would have {len(answers)}")
    return tuple(answers.values())


def _checked_question(question: str) -> str:
    question = " ".join(question.split())
    if len(question) > _LONGEST_QUESTION or not question.isprintable():
        raise LabelError(f"a question has up to {_LONGEST_QUESTION} printable characters")
    return question
