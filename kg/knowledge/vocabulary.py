"""The diagnostic practice vocabulary: concepts, their spellings and their hierarchy."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache, cached_property
from graphlib import CycleError, TopologicalSorter
from importlib.resources.abc import Traversable
from typing import NamedTuple

from kg.errors import KnowledgeError
from kg.knowledge.spelling import spelling_key, term_name
from kg.knowledge.tables import listed, read_own_table, read_table, shipped_tables

_LISTS = ("parents", "synonyms", "codes", "related", "marks")
INHERITED = ("kind", "behavior", "site", "role", "paired")
CHOICES = {
    "kind": ("diagnosis", "feature", "cell", "marker", "site", "procedure", "method"),
    "behavior": ("benign", "uncertain", "in situ", "malignant"),
    "role": ("lesional", "background"),
    "paired": ("yes", "no"),
}
_COLUMNS = ("label", *_LISTS, *INHERITED)
_DEFAULT_PARENT = "morphologic feature"

_Row = dict[str, str]


class Concept(NamedTuple):
    label: str
    parents: tuple[str, ...]
    synonyms: tuple[str, ...]
    codes: tuple[str, ...]  # such as ICDO:8500/3
    related: tuple[str, ...]  # today's names for an outdated one
    marks: tuple[str, ...]
    kind: str
    behavior: str | None
    site: str | None  # the organ that a tumor's or a procedure's name implies
    role: str | None
    paired: bool
    icdo: str | None  # its own ICD-O-3 code, or else its first parent's
    ancestors: frozenset[str]  # with itself
    name: str  # in the graph: that of its first label


@dataclass(frozen=True)
class Vocabulary:
    concepts: dict[str, Concept]  # by label, parents first
    spellings: dict[str, tuple[str, str]]  # a spelling's key: the spelling as written and its concept's label
    practice: frozenset[str]  # the keys that come from the practice's own files and edits
    aliases: dict[str, str] = field(default_factory=dict)  # the graph's name for that of a later or a merged label
    dropped: tuple[str, ...] = ()  # the shipped spellings that the practice has taken away

    def find(self, spelling: str) -> Concept | None:
        found = self.spellings.get(spelling_key(spelling))
        return self.concepts[found[1]] if found else None

    def is_a(self, label: str | None, ancestor: str) -> bool:
        return label in self.concepts and ancestor in self.concepts[label].ancestors

    @cached_property
    def outdated(self) -> list[Concept]:
        return [concept for concept in self.concepts.values() if concept.related]

    @cached_property
    def topography(self) -> dict[str, str]:
        """For each three-character ICD-O-3 site code, the sites that it covers, those with most parts first."""
        codes = {label: each.icdo[:3] for label, each in self.concepts.items() if each.kind == "site" and each.icdo}
        within = {label: [a for a in self.concepts[label].ancestors if codes.get(a) == codes[label]] for label in codes}
        parts = Counter(above for ancestors in within.values() for above in ancestors)
        tops: dict[str, list[str]] = {}
        for label in sorted((label for label in codes if len(within[label]) == 1), key=lambda a: (-parts[a], a)):
            tops.setdefault(codes[label], []).append(label)
        return {code: ", ".join(labels[:3]) + ", …" * bool(labels[3:]) for code, labels in tops.items()}


def load_vocabulary(practice: Iterable[Traversable] = (), shipped: Iterable[Traversable] | None = None) -> Vocabulary:
    """The shipped terms with the practice's laid over them. One error lists all that is wrong."""
    return read_terms(practice, shipped).vocabulary()


def read_terms(practice: Iterable[Traversable] = (), shipped: Iterable[Traversable] | None = None) -> Draft:
    draft = _shipped().copy() if shipped is None else _defined(shipped)
    for table in practice:
        for place, row in read_own_table(table, "label", _COLUMNS):
            draft.own.update(map(spelling_key, (row["label"], *listed(row.get("synonyms")))))
            draft.extend(place, row)
    return draft


@cache
def _shipped() -> Draft:
    """Each edit starts from these again."""
    return _defined(shipped_tables("terms"))


def _defined(tables: Iterable[Traversable]) -> Draft:
    draft = Draft()
    for table in tables:
        for place, row in read_table(table, "label", _COLUMNS):
            draft.define(place, row)
    return draft


class Draft:
    """Rows on their way to being concepts, and what is wrong with them."""

    def __init__(self) -> None:
        self.rows: dict[str, tuple[str, _Row]] = {}
        self.spellings: dict[str, tuple[str, str]] = {}
        self.names: dict[str, str] = {}
        self.own: set[str] = set()
        self.problems: list[str] = []

    def copy(self) -> Draft:
        other = Draft()
        other.rows = {label: (place, dict(row)) for label, (place, row) in self.rows.items()}
        other.spellings, other.names, other.problems = dict(self.spellings), dict(self.names), list(self.problems)
        return other

    def vocabulary(self) -> Vocabulary:
        concepts = self.concepts()
        if self.problems:
            raise KnowledgeError(*self.problems)
        return Vocabulary(concepts, self.spellings, frozenset(self.own))

    def name_of(self, label: str) -> str:
        return self.rows[label][1].get("name") or term_name(label)

    def resolve(self, columns: Iterable[str]) -> None:
        """Makes these columns name concepts by their labels."""
        for column in columns:
            for label, (_, row) in self.rows.items():
                if column in row:
                    row[column] = "|".join(self._labels(label, column))

    def define(self, place: str, row: _Row) -> None:
        label = row["label"]
        if other := self.names.get(name := term_name(label)):
            self.problems.append(f"{place}: {label!r} has the same name as {other!r} ({self.rows[other][0]})")
            return
        self.names[name] = label
        self.rows[label] = place, row
        self._spell(place, label, (label, *listed(row.get("synonyms"))))

    def extend(self, place: str, row: _Row) -> None:
        """A practice's row: a new concept or, where its label is a known spelling, more about that one."""
        known = self.spellings.get(spelling_key(row["label"]))
        label = known[1] if known else self.names.get(term_name(row["label"]))
        if not label:
            self.define(place, {"parents": _DEFAULT_PARENT} | row if "kind" not in row else row)
            return
        old = self.rows[label][1]
        lists = {name: f"{old.get(name, '')}|{row.get(name, '')}" for name in _LISTS}
        self.rows[label] = place, old | row | lists | {"label": label}
        self._spell(place, label, (row["label"], *listed(row.get("synonyms"))))

    def _spell(self, place: str, label: str, spellings: Iterable[str]) -> None:
        for spelling in spellings:
            key = spelling_key(spelling)
            other = self.spellings.setdefault(key, (spelling, label))[1]
            if not key:
                self.problems.append(f"{place}: {spelling!r} has no letter or digit")
            elif other != label:
                self.problems.append(f"{place}: {spelling!r} already means {other!r} ({self.rows[other][0]})")

    def _labels(self, label: str, column: str) -> tuple[str, ...]:
        """The concepts that a cell names, by any of their spellings."""
        place, row = self.rows[label]
        if column not in row:
            return ()
        labels = []
        for name in listed(row[column]):
            if name in self.rows:
                labels.append(name)
            elif known := self.spellings.get(spelling_key(name)):
                labels.append(known[1])
            else:
                self.problems.append(f"{place}: unknown term {name!r} under {column}")
        return tuple(dict.fromkeys(labels))

    def concepts(self) -> dict[str, Concept]:
        parents = {label: self._labels(label, "parents") for label in self.rows}
        try:
            order = list(TopologicalSorter(parents).static_order())
        except CycleError as error:
            self.problems.append(f"the hierarchy has a cycle: {' > '.join(error.args[1])}")
            return {}
        concepts: dict[str, Concept] = {}
        for label in order:
            concepts[label] = self._concept(label, [concepts[parent] for parent in parents[label]])
        return concepts

    def _concept(self, label: str, parents: list[Concept]) -> Concept:
        place, row = self.rows[label]
        for column, choices in CHOICES.items():
            if column in row and row[column] not in choices:
                self.problems.append(f"{place}: {column} must be one of {', '.join(choices)}")
        first = parents[0] if parents else None
        kind = row.get("kind") or (first.kind if first else "")
        if not kind and "parents" not in row:
            self.problems.append(f"{place}: {label!r} has no parent")
        if kind and any(parent.kind not in (kind, "") for parent in parents):
            self.problems.append(f"{place}: {label!r} is a {kind}, but not all its parents are")
        codes = listed(row.get("codes"))
        site = self._labels(label, "site")
        return Concept(
            label,
            tuple(parent.label for parent in parents),
            listed(row.get("synonyms")),
            codes,
            self._labels(label, "related"),
            self._labels(label, "marks"),
            kind,
            row.get("behavior") or (first.behavior if first else None),
            site[0] if site else first.site if first else None,
            row.get("role") or (first.role if first else None),
            row["paired"] == "yes" if "paired" in row else bool(first and first.paired),
            next((code[5:] for code in codes if code.startswith("ICDO:")), first.icdo if first else None),
            frozenset((label,)).union(*(parent.ancestors for parent in parents)),
            self.name_of(label),
        )
