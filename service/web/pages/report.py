"""One report: its text with the findings marked, why each was made, its tumors and its graph."""

from typing import Any

from flask import Blueprint, abort, flash, redirect, render_template, request, url_for
from werkzeug import Response

from kg.archive import Access
from kg.graph.names import report_iri
from service.web.access import audit, needs, workspace
from service.web.pages.drawing import draw
from service.web.pages.marking import marked, state_of
from service.web.pages.trail import trail_to

routes = Blueprint("report", __name__)

_FIELD_NAMES = {
    "site": "Primary site", "histology": "Histology", "laterality": "Side", "grade": "Grade", "gleason": "Gleason",
    "pt": "pT", "pn": "pN", "pm": "pM", "tumor_size_mm": "Size, mm", "nodes_examined": "Nodes examined",
    "nodes_positive": "Nodes positive", "margin": "Margin", "lvi": "LVI", "pni": "PNI",
    "er": "ER", "pr": "PR", "her2": "HER2",
}  # fmt: skip


# The id is no part of the path, where a browser would resolve one such as "..".
@routes.get("/report")
@needs(Access.READER, "view report")
def page() -> str:
    report_id = request.args.get("id", "")
    report = workspace().report(report_id) or abort(404, "no report has this id")
    timeline, trail = workspace().studies.timeline(report_id), trail_to(report_id)
    audit(reports=[row.report.id for row in timeline])
    return render_template(
        "report.html",
        report=report,
        pieces=marked(report["text"], report["findings"]),
        owners=_owners(report),
        trail=trail,
        evidence=trail.cited() if trail else set(),
        note=workspace().privacy.note,
        corrections=workspace().corrections.list(report_id),
        timeline=timeline,
        drawing=draw(report, workspace().pipeline.ontology),
        graph=report_iri(report_id),
        state_of=state_of,
        field_names=_FIELD_NAMES,
    )


@routes.post("/report/erase")
@needs(Access.ADMIN, "erase")
def erase() -> Response:
    report_id = request.form.get("id", "")
    report = workspace().report(report_id) or abort(404, "no report has this id")
    if request.form.get("what") == "patient" and report["patient"]:
        erased = workspace().erase(patient=report["patient"])
    elif request.form.get("what") == "report":
        erased = workspace().erase(report=report_id)
    else:
        abort(400, "choose the report or its patient to erase")
    flash(f"Reports erased: {len(erased.reports):,}. Versions erased: {erased.versions:,}.")
    return redirect(url_for("overview.page"), 303)


def _owners(report: dict[str, Any]) -> dict[int, list[tuple[int, bool]]]:
    """For each finding, the tumors that it is about and whether that is unsure."""
    owners: dict[int, list[tuple[int, bool]]] = {}
    for number, tumor in enumerate(report["tumors"], 1):
        for index in tumor["findings"]:
            owners.setdefault(index, []).append((number, index in tumor["unsure"]))
    return owners
