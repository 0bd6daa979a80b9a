"""The search or cohort from which a report was opened, so that its hits can be read, and decided on, one by one."""

from bisect import bisect_left, bisect_right
from contextlib import suppress
from operator import attrgetter
from typing import Any, NamedTuple

from flask import abort, request, url_for

from kg.archive.cohorts import CohortError
from kg.cohorts.cohort import PAGE
from kg.cohorts.criteria import CriteriaError, Per
from kg.cohorts.search import Hit
from kg.cohorts.study import Study
from service.web.access import workspace
from service.web.arguments import whole_number

FILTERS = ("all", "included", "excluded", "unreviewed", "unsure")
_ID = attrgetter("id")


def shown_hits(study: Study) -> list[Hit]:
    """Those that `show` asks for, in the order of their ids."""
    if (show := request.values.get("show") or "all") not in FILTERS:
        abort(400, f"show is one of {', '.join(FILTERS)}")
    return [hit for hit in study.hits if show in ("all", study.state(hit)) or (show == "unsure" and hit.unsure)]


def origin_of(study: Study) -> dict[str, Any]:
    """What a link to a report carries, to say where it came from."""
    saved, show = study.saved, request.values.get("show")
    origin = {"cohort": saved.number} if saved.number else {"q": saved.criteria, "per": saved.per}
    return origin | ({"show": show} if show and show != "all" else {})


class Trail(NamedTuple):
    study: Study
    hit: Hit | None  # None if the report is no hit
    place: int | None  # among the hits that are shown, counted from 1
    total: int
    previous: str | None  # these three are addresses
    next: str | None
    back: str

    @classmethod
    def of(cls, study: Study, report_id: str) -> Trail:
        hits, origin = shown_hits(study), origin_of(study)
        before, after = bisect_left(hits, report_id, key=_ID), bisect_right(hits, report_id, key=_ID)
        previous, following = (
            url_for("report.page", id=hits[at].id, **origin) if 0 <= at < len(hits) else None
            for at in (before - 1, after)
        )
        page = before // PAGE + 1 if before >= PAGE else None
        if study.saved.number or "show" in origin:
            back = url_for("cohort.page", number=origin.pop("cohort", 0), **origin, page=page)
        else:
            back = url_for("search.page", **origin, page=page)
        hit = next((hit for hit in study.hits if hit.id == report_id), None)
        return cls(study, hit, after if after > before else None, len(hits), previous, following, back)

    def cited(self) -> set[int]:
        """The findings that make the report a hit."""
        evidence = self.study.evidence(self.hit) if self.hit else ()
        return {quote.finding for each in evidence if not each.report for quote in each.quotes}


def trail_to(report_id: str) -> Trail | None:
    """None also if the cohort is gone or the criteria can't be read: the report is worth showing without them."""
    studies, number = workspace().studies, whole_number("cohort", 0)
    with suppress(CriteriaError, CohortError):
        asked = request.args.get("q", ""), request.args.get("per") or Per.TUMOR
        return Trail.of(studies.get(number) if number else studies.unsaved(*asked), report_id)
    return None
