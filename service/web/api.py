"""The JSON API."""

from importlib.resources import files
from typing import Any

import orjson
from flask import Blueprint, Response, abort, request, url_for

from kg.archive import Access, Change
from kg.cohorts.cohort import PAGE
from kg.graph.names import report_iri
from kg.model import Report
from kg.output import as_json
from kg.readers import MAX_REPORT, Failure, Source, TooLarge, checked_text, read_reports
from service.web.access import audit, needs, workspace
from service.web.arguments import whole_number
from service.web.files import sent_files, sent_layout

routes = Blueprint("api", __name__)

_MOST_EVIDENCE = 1000  # hits in one answer
_MOST_TEXT = 3 * MAX_REPORT  # characters that one request may have extracted; its answer is some forty times that
_MOST_FAILURES = 1000
_UNKNOWN = "no report has this id"


@routes.get("/health")
@needs(None, None)
def health() -> Response:
    return json_response({"status": "ok"})


@routes.get("/openapi.json")
@needs(Access.READER, None)
def openapi() -> Response:
    return Response((files("service.web") / "openapi.json").read_bytes(), mimetype="application/json")


@routes.post("/api/extract")
@needs(Access.READER, "extract")
def extract() -> Response:
    if sent := sent_files():
        return _extract_files(sent)
    text = checked_text(json_body().get("text"))
    return json_response(as_json(workspace().privacy.given(text), workspace().pipeline.read(text)))


@routes.post("/api/reports")
@needs(Access.ADMIN, "ingest")
def add_report() -> Response:
    if sent := sent_files():
        summary = workspace().ingest(sent, jobs=1, layout=sent_layout())
        audit(reports=[outcome.id for outcome in summary.outcomes])
        reports = [outcome._asdict() | {"graph": report_iri(outcome.id)} for outcome in summary.outcomes]
        return _several(reports, summary.failures, 201 if summary.ids(Change.ADDED) else 200)
    outcome = workspace().add(json_body())
    audit(reports=[outcome.id])
    response = json_response(outcome._asdict() | {"graph": report_iri(outcome.id)})
    if outcome.change is Change.ADDED:
        response.status_code = 201
        response.location = url_for(".get_report", id=outcome.id)
    return response


@routes.get("/api/reports/<id:id>")
@needs(Access.READER, "view report")
def get_report(id: str) -> Response:
    report = workspace().report(id) or abort(404, _UNKNOWN)
    return json_response(report | {"graph": report_iri(id)})


@routes.delete("/api/reports/<id:id>")
@needs(Access.ADMIN, "erase")
def erase_report(id: str) -> Response:
    return Response(status=204) if workspace().erase(report=id) else abort(404, _UNKNOWN)


@routes.delete("/api/patients/<id:patient>")
@needs(Access.ADMIN, "erase")
def erase_patient(patient: str) -> Response:
    erased = workspace().erase(patient=patient) or abort(404, "no patient has this id")
    return json_response(erased._asdict())


@routes.get("/api/cohort")
@needs(Access.READER, "cohort")
def cohort() -> Response:
    audit(criteria := request.args.get("q", ""))
    offset, limit = whole_number("offset", 0), whole_number("limit", PAGE, _MOST_EVIDENCE)
    return json_response(workspace().cohort(criteria, request.args.get("per") or "tumor").as_json(offset, limit))


def _extract_files(sent: list[Source]) -> Response:
    reports, failures, size = [], [], 0
    for found in read_reports(sent, sent_layout(), distinct=True):
        if (size := size + 100 + (len(found.text) if isinstance(found, Report) else 0)) > _MOST_TEXT:
            raise TooLarge(f"the reports have over {_MOST_TEXT:,} characters together; send fewer at a time")
        if isinstance(found, Failure):
            failures.append(found)
        else:
            read = as_json(workspace().privacy.given(found.text), workspace().pipeline.read(found.text))
            reports.append(orjson.Fragment(orjson.dumps({"id": found.id} | read)))
    return _several(reports, failures, 200)


def _several(reports: list[Any], failures: list[Failure], status: int) -> Response:
    body = {
        "reports": reports,
        "failures": [{"source": each.source, "cause": each.cause} for each in failures[:_MOST_FAILURES]],
        "failed": len(failures),
    }
    response = json_response(body if reports else {"error": str(failures[0])} | body)
    response.status_code = status if not failures else 207 if reports else 413 if failures[0].too_large else 400
    return response


def json_body() -> dict[str, Any]:
    # A form on another site can't send this type, although a browser would add a Basic password to it.
    if not request.is_json:
        abort(415, "send JSON, with Content-Type: application/json, or a file, with ?name=FILE")
    try:
        body = orjson.loads(request.get_data().removeprefix(b"\xef\xbb\xbf"))
    except orjson.JSONDecodeError as error:
        abort(400, f"not JSON in UTF-8 ({error.msg}, line {error.lineno}, column {error.colno})")
    return body if isinstance(body, dict) else abort(400, "expected a JSON object")


def json_response(value: object) -> Response:
    return Response(orjson.dumps(value), mimetype="application/json")
