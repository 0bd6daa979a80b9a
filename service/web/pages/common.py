"""What several pages show in the same way."""

from collections.abc import Sequence
from typing import NamedTuple

from flask import request, url_for

from kg.cohorts.cases import Row, facet_criterion
from kg.cohorts.cohort import PAGE
from kg.cohorts.criteria import Criteria, Or, as_text, leaves
from kg.cohorts.evidence import Evidence
from kg.cohorts.search import Hit
from service.web.access import workspace
from service.web.arguments import whole_number

_FACET_TITLES = {"diagnosis": "Diagnosis", "site": "Primary site", "marker": "Markers", "year": "Year"}


class Page[Item]:
    """The part of a list that `?page=` asks for."""

    def __init__(self, every: Sequence[Item], size: int = PAGE) -> None:
        self.total, self.last = len(every), max(1, -(-len(every) // size))
        self.number = min(max(1, whole_number("page", 1)), self.last)
        self.start = (self.number - 1) * size
        self.items = every[self.start : self.start + size]

    def url(self, number: int) -> str:
        values = {name: value for name, value in request.args.items() if name in ("q", "per", "tab", "show")}
        return url_for(request.endpoint or "", **(request.view_args or {}), **values, page=number)  # type: ignore[arg-type]


class Card(NamedTuple):
    """A hit as a list shows it."""

    hit: Hit
    rows: list[Row]
    evidence: list[Evidence]


class Facet(NamedTuple):
    label: str
    reports: int
    criteria: str | None  # the search narrowed to it; None where it is a criterion already


def facets_of(counted: dict[str, list[tuple[str, str, int]]], criteria: Criteria | None) -> dict[str, list[Facet]]:
    sites = workspace().pipeline.vocabulary.topography
    chosen = {criterion.text.lower() for criterion, _ in leaves(criteria)} if criteria else set()
    so_far = (
        ""
        if not criteria
        else f"({as_text(criteria)}) and "
        if isinstance(criteria, Or)
        else f"{as_text(criteria)} and "
    )

    def facet(edge: str, value: str, reports: int) -> Facet:
        criterion = facet_criterion(edge, value)
        label = {"site": f"{sites.get(value, '')} ({value})", "diagnosis": value, "year": value}.get(edge, criterion)
        return Facet(label, reports, None if criterion.lower() in chosen else so_far + criterion)

    counted["year"].sort(reverse=True)
    return {_FACET_TITLES[name]: [facet(*each) for each in found[:40]] for name, found in counted.items() if found}
