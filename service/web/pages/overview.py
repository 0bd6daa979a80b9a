"""What the workspace holds, and the way in for more."""

from flask import Blueprint, abort, jsonify, redirect, render_template, request, url_for
from werkzeug import Response

from kg.archive import Access
from kg.readers import EXTENSIONS, MAX_RECORD, Layout, as_report, upload
from service.web.access import audit, needs, workspace
from service.web.pages.common import facets_of
from service.web.pages.uploads import Upload, uploads

routes = Blueprint("overview", __name__)


@routes.get("/overview")
@needs(Access.READER, "overview", menu="Overview")
def page() -> str:
    facets = facets_of(workspace().studies.facets(), None)
    cohorts = len(workspace().studies.all())
    limits = {"extensions": sorted(filter(None, EXTENSIONS)), "most": MAX_RECORD}
    return render_template("overview.html", status=workspace().status(), facets=facets, cohorts=cohorts, **limits)


@routes.post("/overview/paste")
@needs(Access.ADMIN, "ingest")
def paste() -> Response:
    record = {name: request.form.get(name) or None for name in ("id", "text", "patient", "date")}
    # A browser sends line breaks as CR LF, which would make the same text from a file a new version.
    report = as_report(record | {"text": (record["text"] or "").replace("\r\n", "\n")})
    audit(reports=[workspace().add(report._asdict()).id])
    return redirect(url_for("report.page", id=report.id), 303)


@routes.post("/overview/uploads")
@needs(Access.ADMIN, "upload")
def start_upload() -> Response:
    files = [upload(file.filename, file.read()) for file in request.files.getlist("files") if file.filename]
    if not files:
        abort(400, "choose at least one file")
    if request.form.get("dates", "") not in ("", "dmy", "mdy"):
        abort(400, "dates is dmy or mdy")
    dates = request.form.get("dates") or None
    return redirect(url_for(".upload_page", key=uploads().start(workspace(), files, Layout(dates=dates))), 303)


@routes.get("/overview/uploads/<key>")
@needs(Access.ADMIN, "view upload")
def upload_page(key: str) -> str:
    return render_template("upload.html", upload=_upload(key), key=key)


@routes.get("/overview/uploads/<key>/progress")
@needs(Access.ADMIN, None)
def progress(key: str) -> Response:
    running = _upload(key)
    return jsonify(read=running.read, total=running.total, finished=running.finished)


def _upload(key: str) -> Upload:
    return uploads().get(key) or abort(404, "this upload is no longer known; the overview shows what came in")
