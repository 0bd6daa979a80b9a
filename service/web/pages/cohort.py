"""A cohort's pages: review, the marker grid, distributions, freezing and export."""

import io
from collections import defaultdict
from typing import Any

from flask import Blueprint, abort, flash, jsonify, redirect, render_template, request, url_for
from werkzeug import Response

from kg.archive import Access
from kg.archive.cohorts import CohortError
from kg.cohorts.cases import distributions, marker_counts
from kg.cohorts.criteria import CriteriaError, Per
from kg.cohorts.exports import MEDIA_TYPES
from kg.cohorts.study import Study
from service.web.access import audit, needs, user, workspace
from service.web.pages.common import Card, Page
from service.web.pages.trail import Trail, origin_of, shown_hits

routes = Blueprint("cohort", __name__)

_DECISIONS = {"included": True, "excluded": False, "unreviewed": None}
_GRID_ROWS, _GRID_COLUMNS = 100, 60


@routes.get("/cohorts")
@needs(Access.READER, "list cohorts", menu="Cohorts")
def every() -> str:
    listed = []
    for saved in workspace().studies.all():
        try:
            listed.append((saved, workspace().studies.get(saved.number).counts()))
        except CriteriaError:  # a term has left the vocabulary
            listed.append((saved, {}))
    return render_template("cohorts.html", listed=listed, given=workspace().privacy.note)


@routes.post("/cohorts")
@needs(Access.CURATOR, "save cohort")
def save() -> Response:
    criteria, per = _asked()
    try:
        study = workspace().studies.save(request.form.get("name", ""), criteria, per, user().name)
    except CohortError as error:
        return _back(0, error, q=criteria, per=per)
    _log(study)
    return _back(study.saved.number)


@routes.get("/cohorts/<int:number>")
@needs(Access.READER, "view cohort")
def page(number: int) -> str:
    """Number 0 is the search in the address, which nobody has saved."""
    try:
        study, tab = _study(number), request.args.get("tab", "review")
    except CriteriaError as error:
        if not number:
            raise
        saved, given = workspace().studies.saved(number), workspace().privacy.note
        return render_template("cohort_unreadable.html", saved=saved, error=error, given=given)
    show = {"review": _review, "markers": _grid, "distributions": _distributions}.get(tab) or abort(404, "no such tab")
    own: dict[str, Any] = (
        {"number": number} if number else {"number": 0, "q": study.saved.criteria, "per": study.saved.per}
    )
    given = workspace().privacy.note
    return render_template(
        "cohort.html",
        study=study,
        counts=study.counts(),
        tab=tab,
        own=own,
        given=given,
        origin=origin_of(study),
        **show(study),
    )


def _review(study: Study) -> dict[str, Any]:
    shown, show = Page(shown_hits(study)), request.args.get("show") or "all"
    rows = defaultdict(list)
    for row in study.rows(shown.items):
        rows[row.report.id].append(row)
    cards = [Card(hit, rows[hit.id], study.evidence(hit)) for hit in shown.items]
    reasons = sorted({each.reason for each in study.decisions.values() if not each.included})[:50]
    return {"page": shown, "cards": cards, "show": show, "changed": study.changed(shown.items), "reasons": reasons}


def _grid(study: Study) -> dict[str, Any]:
    rows = list(study.rows())
    markers, shown = marker_counts(rows), Page(rows, _GRID_ROWS)
    audit(reports=[row.report.id for row in shown.items])
    columns = dict(list(markers.items())[:_GRID_COLUMNS])
    return {"page": shown, "markers": columns, "more_markers": len(markers) - len(columns)}


def _distributions(study: Study) -> dict[str, Any]:
    rows = list(study.rows())
    counted = distributions(rows, workspace().pipeline.vocabulary.topography)
    return {"total": len(rows), "distributions": counted, "markers": dict(list(marker_counts(rows).items())[:12])}


@routes.post("/cohorts/<int:number>/decisions")
@needs(Access.CURATOR, "review cohort")
def decide(number: int) -> Response:
    study, report_id, state = _study(number), request.form.get("id", ""), request.form.get("state", "")
    if state not in _DECISIONS:
        abort(400, f"state is one of {', '.join(_DECISIONS)}")
    audit(f"cohort {number}: {state}", reports=[report_id])
    reason, old = request.form.get("reason", ""), study.decisions.get(report_id)
    if old and reason == workspace().privacy.note(old.reason):  # it came back as it was shown, perhaps masked
        reason = old.reason
    study.decide(report_id, _DECISIONS[state], reason, user().name)
    if request.accept_mimetypes.best == "application/json":
        return jsonify(study.counts())
    if request.form.get("then") == "next":
        trail = Trail.of(study, report_id)
        return redirect(trail.next or trail.back, 303)
    return _back(number, page=request.form.get("page"), show=request.form.get("show"))


@routes.post("/cohorts/<int:number>/criteria")
@needs(Access.CURATOR, "revise cohort")
def revise(number: int) -> Response:
    try:
        workspace().studies.revise(number, *_asked())
    except CriteriaError as error:
        return _back(number, error)
    _study(number)
    return _back(number)


@routes.post("/cohorts/<int:number>/freeze")
@needs(Access.CURATOR, "freeze cohort")
def freeze(number: int) -> Response:
    try:
        _log(workspace().studies.freeze(number, user().name, expected=request.form.get("hits", type=int)))
    except CohortError as error:
        return _back(number, error)
    return _back(number)


@routes.post("/cohorts/<int:number>/copy")
@needs(Access.CURATOR, "copy cohort")
def copy(number: int) -> Response:
    audit(f"cohort {number}")
    try:
        return _back(workspace().studies.copy(number, request.form.get("name", ""), user().name))
    except CohortError as error:
        return _back(number, error)


@routes.post("/cohorts/<int:number>/delete")
@needs(Access.CURATOR, "delete cohort")
def delete(number: int) -> Response:
    saved = next((each for each in workspace().studies.all() if each.number == number), None) or abort(404)
    audit(f"cohort {number}: {saved.criteria}")
    if user().role is not Access.ADMIN and (saved.frozen or saved.owner != user().name):
        abort(403, "only an admin may delete a frozen cohort, or someone else's")
    workspace().studies.delete(number)
    flash("The cohort is deleted.")
    return redirect(url_for(".every"), 303)


@routes.get("/cohorts/<int:number>/export.<any(csv, xlsx, ttl):form>")
@needs(Access.READER, "export cohort")
def export(number: int, form: str) -> Response:
    study, file = _study(number), io.BytesIO()
    workspace().export_study(study, form, file)
    return _download(file, number, f".{form}", MEDIA_TYPES[form])


@routes.get("/cohorts/<int:number>/key.csv")
@needs(Access.ADMIN, "export key")
def key(number: int) -> Response:
    study, file = _study(number), io.BytesIO()
    workspace().export_study(study, "key", file)
    return _download(file, number, "-key.csv", MEDIA_TYPES["csv"])


def _asked() -> tuple[str, str]:
    return request.values.get("q", ""), request.values.get("per") or Per.TUMOR


def _study(number: int) -> Study:
    try:
        return _log(workspace().studies.get(number) if number else workspace().studies.unsaved(*_asked()))
    except CohortError as error:
        abort(404, str(error))


def _log(study: Study) -> Study:
    audit(f"cohort {study.saved.number or 'not saved'}: {study.saved.criteria}")
    return study


def _back(number: int, error: Exception | None = None, **values: Any) -> Response:
    if error:
        flash(f"{str(error)[:1].upper()}{str(error)[1:300]}", "danger")
    return redirect(url_for(".page", number=number, **values), 303)


def _download(file: io.BytesIO, number: int, ending: str, media_type: str) -> Response:
    name = f"cohort-{number}{ending}" if number else f"cohort{ending}"
    return Response(
        file.getvalue(), mimetype=media_type, headers={"Content-Disposition": f"attachment; filename={name}"}
    )
