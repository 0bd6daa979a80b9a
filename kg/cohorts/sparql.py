"""Criteria as SPARQL that gives the same reports from any store that holds the graph.

Nothing that a user typed gets into it as it was: terms come from the vocabulary, values from what the parser made, and
a label's name and answers are escaped literals.
"""

from collections.abc import Iterator
from itertools import count

from kg.cohorts.criteria import OF_THE_REPORT, And, Criteria, Criterion, Not, Or, Per
from kg.graph.names import PREFIXES, dpv, literal
from kg.graph.results import TERM_EDGES, Value
from kg.knowledge.spelling import term_name

# A report that names no patient is a patient of its own.
_PATIENT = "OPTIONAL {{ {report} dpo:patient ?known }} BIND (COALESCE(?known, {report}) AS ?patient)"
_EVERY = {
    Per.TUMOR: "?report dpo:scope ?tumor .",
    Per.REPORT: "?report a dpo:Report .",
    Per.PATIENT: f"{{ SELECT DISTINCT ?patient {{ ?r a dpo:Report . {_PATIENT.format(report='?r')} }} }}",
}
_IDS = {
    Per.TUMOR: "?report dpo:scope ?tumor ; dpo:id ?id .",
    Per.REPORT: "?report dpo:id ?id .",
    Per.PATIENT: f"{{ SELECT ?patient ?id {{ ?report dpo:id ?id . {_PATIENT.format(report='?report')} }} }}",
}


def as_sparql(criteria: Criteria, per: Per) -> str:
    body = [*_Compiler(per).lines(criteria), _IDS[per]]
    used = [name for name in ("dpo", "dpv", "xsd") if any(f"{name}:" in line for line in body)]
    prefixes = [f"PREFIX {name}: <{PREFIXES[name]}>" for name in used]
    return "\n".join([*prefixes, "SELECT DISTINCT ?id WHERE {", *(f"  {line}" for line in body), "}", "ORDER BY ?id\n"])


class _Compiler:
    """Each pattern binds the variable of the scope: ?tumor, ?report or ?patient."""

    def __init__(self, per: Per) -> None:
        self._per = per
        self._numbers = count(1)

    def lines(self, criteria: Criteria) -> Iterator[str]:
        if isinstance(criteria, Criterion):
            yield self._criterion(criteria)
        elif isinstance(criteria, Or):
            for at, part in enumerate(criteria.parts):
                yield from self._group("UNION " if at else "", part)
        else:
            parts = criteria.parts if isinstance(criteria, And) else (criteria,)
            wanted = [part for part in parts if not isinstance(part, Not)]
            if not wanted:
                yield _EVERY[self._per]
            for part in wanted:
                yield from self._group("", part) if isinstance(part, And) else self.lines(part)
            for part in parts:
                if isinstance(part, Not):
                    yield from self._group("MINUS ", part.part)

    def _group(self, keyword: str, criteria: Criteria) -> list[str]:
        lines = list(self.lines(criteria))
        return [f"{keyword}{{ {lines[0]} }}"] if len(lines) == 1 else [f"{keyword}{{", *(f"  {x}" for x in lines), "}"]

    def _criterion(self, criterion: Criterion) -> str:
        number = next(self._numbers)
        report = "?r" if self._per is Per.PATIENT else "?report"
        tumor = "?tumor" if self._per is Per.TUMOR else f"?tumor{number}"
        pattern = _pattern(criterion, report, tumor, number)
        if self._per is Per.TUMOR:
            return pattern
        if self._per is Per.PATIENT:
            pattern += f" {_PATIENT.format(report=report)}"
        return f"{{ SELECT DISTINCT ?{self._per} {{ {report} dpo:scope {tumor} . {pattern} }} }}"


def _pattern(criterion: Criterion, report: str, tumor: str, number: int) -> str:
    edge, _, marker = criterion.edges[0].partition(" ")
    if label := criterion.label:
        source = 'dpo:source "gold" ; ' * label.gold
        path = f"{report} dpo:scope {tumor} ; dpo:hasLabel ?label{number} . "
        path += f"?label{number} dpo:labelName {literal(label.name)} ; {source}dpo:answer"
    elif marker:
        result = f"dpo:isPositiveFor|dpo:isNegativeFor|dpo:isEquivocalFor {_term(marker)}"
        path = f"{tumor} dpo:quantified ?stain{number} . ?stain{number} {result} ; dpo:{edge}"
    elif edge in OF_THE_REPORT:
        path = f"{report} dpo:scope {tumor} ; dpo:{edge}"
    else:
        path = f"{tumor} {'|'.join(f'dpo:{edge}' for edge in criterion.edges)}"
    values = [_value(edge, value) for value in criterion.values]
    if len(values) == 1:
        return f"{path} {values[0]} ."
    variable = f"?value{number}"
    if values:
        return f"{{ VALUES {variable} {{ {' '.join(values)} }} {path} {variable} }}"
    tests = " && ".join(f"{variable} {sign} {_value(edge, bound)}" for sign, bound in criterion.bounds)
    return f"{{ {path} {variable} FILTER ({tests}) }}"


def _value(edge: str, value: Value) -> str:
    if not isinstance(value, str):
        return f"{value:.4f}".rstrip("0").rstrip(".")
    return _term(value) if edge in TERM_EDGES else literal(value) + "^^xsd:date" * (edge == "date")


def _term(label: str) -> str:
    name = term_name(label)
    return f"dpv:{name}" if name.isascii() and name[0] != "-" else dpv(label)
