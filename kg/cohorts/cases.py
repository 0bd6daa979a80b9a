"""A cohort as a table of tumors, and what is counted over it."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from kg.archive.index import Entry, Summary
from kg.cohorts.forms import marker_result
from kg.cohorts.search import Hit
from kg.graph.results import MARKER_EDGES, Value
from kg.model import FIELDS

OWN_COLUMNS = ("diagnosis", "behavior", "origin", *FIELDS)
NOT_STATED = "not stated"

_OWN = frozenset(OWN_COLUMNS)
# For each edge of a marker, what was tested and what came of it.
_OUTCOMES = {
    edge: (test, outcome)
    for test, edges in MARKER_EDGES.items()
    for edge, outcome in zip(edges, ("positive", "negative", "equivocal"), strict=True)
}
_SIZES = {"up to 10 mm": 10, "over 10 to 20 mm": 20, "over 20 to 50 mm": 50, "over 50 mm": math.inf}


class Row(NamedTuple):
    """One tumor, or a report that has none."""

    report: Summary
    entry: Entry
    values: dict[str, Value]  # by OWN_COLUMNS
    markers: dict[str, str]  # "CD20" or "MYC rearrangement": positive, negative, equivocal or conflicting

    @classmethod
    def of(cls, report: Summary, entry: Entry) -> Row:
        markers: dict[str, str] = {}
        for line in entry.facets.splitlines():
            edge, _, marker = line.partition(" ")
            if edge in _OUTCOMES:
                test, outcome = _OUTCOMES[edge]
                name = marker if test == "expression" else f"{marker} {test}"
                markers[name] = outcome if markers.get(name, outcome) == outcome else "conflicting"
        values = {edge: value for edge, value, _ in entry.results if edge in _OWN}
        # A table must not pass ypT2 off as T2, nor lose a grade's system.
        for classified in (str(value) for edge, value, _ in entry.results if edge == "classified"):
            head, _, grade = classified.rpartition(" ")
            if grade == values.get("grade"):
                values["grade_system"] = head
            elif not head and classified[0] in "yr":
                values["stage_prefix"] = classified.partition("p")[0]
        return cls(report, entry, values, markers)

    @property
    def amounts(self) -> dict[str, Value]:
        """By "percent Ki-67" or "score HER2". Several of one kind are joined with semicolons."""
        found: dict[str, Value] = {}
        for edge, value, _ in self.entry.results:
            if " " in edge:
                name = edge.replace("value ", "score ", 1)
                found[name] = f"{found[name]}; {value}" if name in found else value
        return found

    def category(self, field: str) -> str | None:
        """With its prefix: ypT2."""
        staged = (str(value) for edge, value, _ in self.entry.results if edge == "classified")
        return next((each for each in staged if each.endswith(f"p{self.values.get(field)}")), None)


def rows_of(hits: Sequence[Hit], summaries: Iterable[Summary]) -> Iterator[Row]:
    tumors = {hit.id: hit.tumors or (0,) for hit in hits}
    for summary in summaries:
        yield from (Row.of(summary, entry) for entry in summary.entries if entry.tumor in tumors[summary.id])


def marker_counts(rows: Iterable[Row]) -> dict[str, Counter[str]]:
    """The outcomes of each marker, the most often tested first."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for row in rows:
        for marker, outcome in row.markers.items():
            counts[marker][outcome] += 1
    return dict(sorted(counts.items(), key=lambda item: (-item[1].total(), item[0])))


def _size(row: Row) -> str | None:
    if (size := row.values.get("tumor_size_mm")) is None:
        return None
    return next(name for name, limit in _SIZES.items() if float(size) <= limit)


def _nodes(row: Row) -> str | None:
    count = row.values.get("nodes_positive")
    return None if count is None else "0" if not count else "1 to 3" if int(count) < 4 else "4 or more"


def _decade(row: Row) -> str | None:
    if (age := row.report.age) is None:
        return None
    return "90 and over" if age >= 90 else f"{age // 10 * 10} to {age // 10 * 10 + 9}"


def _grade(row: Row) -> str | None:
    return " ".join(str(row.values[name]) for name in ("grade_system", "grade") if name in row.values) or None


def distributions(rows: Sequence[Row], site_names: dict[str, str]) -> dict[str, list[tuple[str, int]]]:
    """For each property that any row has, its values with their counts. What is not stated comes last."""

    def site(row: Row) -> str | None:
        code = row.values.get("site")
        return f"{site_names.get(str(code), '')} ({code})" if code else None

    by_count: dict[str, Callable[[Row], object]] = {
        "Diagnosis": lambda row: row.values.get("diagnosis"),
        "Primary site": site,
    }
    by_value: dict[str, Callable[[Row], object]] = {
        "Year": lambda row: row.report.date and row.report.date[:4],
        "Sex": lambda row: row.report.sex,
        "Age": _decade,
        "Grade": _grade,
        "Gleason score": lambda row: row.values.get("gleason"),
        "pT": lambda row: row.category("pt"),
        "pN": lambda row: row.category("pn"),
        "Size": _size,
        "Positive nodes": _nodes,
        "Margin": lambda row: row.values.get("margin"),
        "Lymphovascular invasion": lambda row: row.values.get("lvi"),
        "Origin": lambda row: row.values.get("origin"),
    }
    found = {}
    for name, of in (by_count | by_value).items():
        if counts := Counter(str(value) for value in map(of, rows) if value):
            ordered = sorted(counts.items())
            if name in by_count:
                ordered.sort(key=lambda item: -item[1])
            elif name == "Size":
                ordered.sort(key=lambda item: _SIZES[item[0]])
            rest = len(rows) - counts.total()
            found[name] = [*ordered, (NOT_STATED, rest)] if rest else ordered
    return found


def facet_criterion(edge: str, value: str) -> str:
    """The criterion that leaves just the reports which a facet counts."""
    if edge in _OUTCOMES:
        return marker_result(value, edge)
    return f'diagnosis = "{value}"' if edge == "diagnosis" else f"{edge} = {value}"
