"""Finding the hits of criteria in the archive's index. `sparql` gives the same hits from the graph."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import orjson

from kg.archive.index import Entry, Index, Table
from kg.archive.labels import LabelStore
from kg.cohorts.criteria import And, Criteria, Criterion, Not, Per
from kg.graph.results import MARKER_EDGES, Doubt, Scope

_FACETS = {"diagnosis": "diagnosis", "site": "site", **dict.fromkeys(chain(*MARKER_EDGES.values()), "marker")}


class Hit(NamedTuple):
    id: str
    tumors: tuple[int, ...]  # those that match, counted from 1; none where the report has no tumor
    unsure: bool  # it rests on a finding that may be about another tumor, or that the report contradicts


class Matches(NamedTuple):
    scopes: set[int]
    sure: set[int]
    table: Table

    def ids(self) -> set[str]:
        return set(map(self.table.report.__getitem__, self.scopes))

    def hits(self) -> list[Hit]:
        report, tumor = self.table.report, self.table.tumor
        tumors: dict[str, tuple[int, ...]] = {}
        for scope in sorted(self.scopes):
            tumors[report[scope]] = (*tumors.get(report[scope], ()), tumor[scope]) if tumor[scope] else ()
        sure = set(map(report.__getitem__, self.sure))
        return [Hit(key, tumors[key], key not in sure) for key in sorted(tumors)]

    def facets(self) -> dict[str, list[tuple[str, str, int]]]:
        """For each facet its edges and values, with the number of reports, the commonest first."""
        report, facets = self.table.report, self.table.facets
        joined: dict[str, str] = defaultdict(str)
        for scope in self.scopes:
            joined[report[scope]] += facets[scope]
        counts = Counter(chain.from_iterable(set(lines.splitlines()) for lines in joined.values()))
        found: dict[str, list[tuple[str, str, int]]] = {name: [] for name in ("diagnosis", "site", "marker", "year")}
        for line, reports in sorted(counts.items(), key=lambda item: (-item[1], item[0])):
            edge, _, value = line.partition(" ")
            found[_FACETS.get(edge, edge)].append((edge, value, reports))
        return found


def count_patients(ids: Iterable[str], patient_of: Mapping[str, str]) -> int:
    """A report that names no patient counts as a patient of its own."""
    patients = list(map(patient_of.get, ids))
    return len(set(patients) - {None}) + patients.count(None)


def index_entries(scopes: Iterable[Scope]) -> bytes:
    """What the archive's index keeps of a case. It adds the report's date and patient itself."""
    entries = []
    for scope in scopes:
        # In order, so that two processes give the same bytes: a preview compares them.
        results = [(*result, int(scope.doubts.get(result, 0))) for result in sorted(scope.results, key=repr)]
        facets = [result for result in scope.stated if result[0] in _FACETS]
        facets += (result for result in scope.results if result[0] == "site")
        lines = "".join(f"{edge} {value}\n" for edge, value in facets)
        entries.append(tuple(Entry(scope.tumor, lines, results)))
    return orjson.dumps(entries)


def search(index: Index, criteria: Criteria | None, per: Per = Per.TUMOR) -> Matches:
    """Without criteria, everything matches."""
    with index.reading():
        table = index.table()
        if criteria is None:
            return Matches(set(table.report), set(table.report), table)
        units = _units(table, per)
        held, sure = _Search(index, table, units).run(criteria)
    if units is not None:
        held, sure = ({scope for scope, unit in units.items() if unit in found} for found in (held, sure))
    return Matches(held, sure, table)


def _units(table: Table, per: Per) -> Mapping[int, Hashable] | None:
    if per is Per.PATIENT:
        return {scope: table.patient.get(report) or (report,) for scope, report in table.report.items()}
    return table.report if per is Per.REPORT else None


@dataclass(frozen=True)
class _Search:
    index: Index
    table: Table
    units: Mapping[int, Hashable] | None  # each scope's report or patient, where the criteria hold of those

    def run(self, criteria: Criteria) -> tuple[set[Any], set[Any]]:
        """Where the criteria hold, and where they do so without a doubtful finding."""
        if isinstance(criteria, Criterion):
            return self._criterion(criteria)
        parts = (criteria,) if isinstance(criteria, Not) else criteria.parts
        if not isinstance(criteria, And | Not):
            helds, sures = zip(*map(self.run, parts), strict=True)
            return set().union(*helds), set().union(*sures)
        wanted = [self.run(part) for part in parts if not isinstance(part, Not)] or [(self._all(),) * 2]
        held, sure = (set.intersection(*sets) for sets in zip(*wanted, strict=True))
        for part in parts:
            if isinstance(part, Not):
                unwanted = self.run(part.part)[0]
                held, sure = held - unwanted, sure - unwanted
        return held, sure

    def _all(self) -> set[Any]:
        return set(self.table.report if self.units is None else self.units.values())

    def _criterion(self, criterion: Criterion) -> tuple[set[Any], set[Any]]:
        # Beyond one tumor, it doesn't matter which tumor a finding is about.
        doubt = Doubt.WHOSE if self.units is None else Doubt.CONTRADICTED
        if label := criterion.label:
            held, sure = LabelStore(self.index.database).scopes(label.name, criterion.values, gold=label.gold)
        else:
            held, sure = self.index.having(criterion.edges, criterion.values, criterion.bounds, doubt)
        if self.units is None:
            return held, sure
        return set(map(self.units.__getitem__, held)), set(map(self.units.__getitem__, sure))
