"""Search: criteria in, and their hits with facets and evidence out. The address holds the whole search."""

from collections import defaultdict

from flask import Blueprint, Response, jsonify, render_template, request

from kg.archive import Access
from kg.cohorts.criteria import CriteriaError, Per
from kg.cohorts.suggestions import complete
from service.web.access import audit, needs, workspace
from service.web.pages.common import Card, Page, facets_of

routes = Blueprint("search", __name__)

_EXAMPLES = {
    "lymphoma and CD30+ and not CD20+": "a term with all narrower ones, and stains",
    "ER+/HER2- breast carcinoma with lymph node metastasis": "a phrase, all of one tumor",
    "carcinoma and site = breast and triple negative": "the primary site, and a shorthand",
    "HER2 ihc 2+ and HER2-": "a score, and the result after the in situ test",
    "carcinoma and (margin = positive or pn >= N1)": "fields of a tumor, and brackets",
    "neoplasm and Ki-67 >= 20% and date >= 2018": "a percentage and a date",
    "possible lymphoma or history of lymphoma": "what is suspected, or known from before",
}


@routes.get("/")
@needs(Access.READER, "search", menu="Search")
def page() -> tuple[str, int]:
    criteria, per = request.args.get("q", "").strip(), request.args.get("per") or Per.TUMOR
    audit(criteria)
    asked = {"criteria": criteria, "per": per}
    if not criteria:
        facets = facets_of(workspace().studies.facets(), None)
        return render_template("search.html", **asked, facets=facets, examples=_EXAMPLES), 200
    try:
        found = workspace().cohort(criteria, per)
    except CriteriaError as error:
        return render_template("search.html", **asked, error=error, examples=_EXAMPLES), 400
    shown = Page(found.hits)
    rows = defaultdict(list)
    for row in found.rows(shown.items):
        rows[row.report.id].append(row)
    cards = [Card(hit, rows[hit.id], found.evidence(hit)) for hit in shown.items]
    facets = facets_of(found.facets(), found.tree)
    unsure = sum(hit.unsure for hit in found.hits)
    return render_template(
        "search.html", **asked, found=found, page=shown, cards=cards, facets=facets, unsure=unsure
    ), 200


@routes.get("/search/completions")
@needs(Access.READER, None)
def completions() -> Response:
    return jsonify([each._asdict() for each in complete(request.args.get("q", ""), workspace().pipeline.vocabulary)])


@routes.get("/search/count")
@needs(Access.READER, "count")
def count() -> Response:
    """What is being typed is mostly unfinished, so an error is an answer like any other."""
    try:
        found = workspace().cohort(request.args.get("q", ""), request.args.get("per") or Per.TUMOR)
    except CriteriaError as error:
        return jsonify(error=str(error))
    audit(found.criteria)
    return jsonify(words=found.words, reports=found.reports, patients=found.patients)
