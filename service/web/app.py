"""The Flask application: its parts, and how errors become responses."""

from collections.abc import Iterable
from urllib.parse import quote

from flask import Flask, Response, current_app, g, jsonify, make_response, redirect, render_template, request, url_for
from flask_bootstrap import Bootstrap5
from flask_wtf import CSRFProtect
from werkzeug.exceptions import HTTPException
from werkzeug.http import HTTP_STATUS_CODES
from werkzeug.routing import PathConverter

from kg import Workspace
from kg.archive import AccountError, DiskFull
from kg.archive.cohorts import CohortError
from kg.archive.labels import LabelError, UnknownLabel
from kg.cohorts.criteria import CriteriaError
from kg.errors import EditError, EngineError, OntologyError, PathKGError, RecogniserError, StaleEdit
from kg.graph.sparql import FormatError, QueryError, QueryStopped
from kg.parallel import describe_fault
from kg.readers import MAX_RECORD, ReportError, TooLarge
from kg.workspace.visits import Refused
from service.web import access, admin, api, curation, labels, ontologies, pages, recogniser, signin, sparql
from service.web.files import InMemory

_STATUS: dict[type[PathKGError], int] = {
    DiskFull: 507,
    TooLarge: 413,
    CriteriaError: 400,
    CohortError: 400,
    ReportError: 400,
    FormatError: 406,
    QueryStopped: 503,
    EngineError: 503,
    QueryError: 400,
}
_STATUS |= {AccountError: 400, Refused: 403, StaleEdit: 409, EditError: 400}
_STATUS |= {OntologyError: 400, RecogniserError: 400}
_STATUS |= {UnknownLabel: 404, LabelError: 400}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; font-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)  # Bootstrap draws its arrows and ticks with data: images
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": _POLICY,
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class _ReportId(PathConverter):
    """An id may have slashes anywhere, also at its start."""

    regex = ".+"
    part_isolating = False


def create_app(workspace: Workspace, hosts: Iterable[str] = ()) -> Flask:
    """`hosts` are the names, beside the loopback ones, under which clients may reach it."""
    app = Flask(__name__)
    app.request_class = InMemory
    app.config.update(
        BOOTSTRAP_SERVE_LOCAL=True,
        HOSTS={"localhost", "127.0.0.1", "::1", *map(str.lower, hosts)},
        MAX_CONTENT_LENGTH=MAX_RECORD,
        MAX_FORM_MEMORY_SIZE=MAX_RECORD,
        SECRET_KEY=workspace.sessions.cookie_key,
        SESSION_COOKIE_NAME="pathkg",
        SESSION_COOKIE_SAMESITE="Lax",
        WORKSPACE=workspace,
        WTF_CSRF_CHECK_DEFAULT=False,  # access.admit checks, and lets programs pass
        WTF_CSRF_TIME_LIMIT=None,  # a form lasts as long as its session
    )
    app.url_map.merge_slashes = False
    app.url_map.converters["id"] = _ReportId
    app.session_interface = signin.Cookies()
    Bootstrap5(app)
    CSRFProtect(app)
    app.context_processor(lambda: {"user": g.get("account"), "may": access.may, "menu": access.menu})
    app.before_request(access.admit)
    app.after_request(_finish)
    app.teardown_request(access.leave)
    app.register_error_handler(Exception, _explain)
    for blueprint in (
        *pages.BLUEPRINTS,
        *(part.routes for part in (api, curation, labels, recogniser, ontologies, sparql, signin, admin)),
    ):
        app.register_blueprint(blueprint)
    return app


def _finish(response: Response) -> Response:
    try:
        access.log(response)
    except PathKGError as error:
        current_app.logger.error("the audit log can't be written: %s", error)
        why, status = ("the disk is full", 507) if isinstance(error, DiskFull) else ("the service's log says why", 503)
        response = _error(f"the audit log can't be written, so the answer is withheld; {why}", status)
    response.headers.update(_HEADERS)
    if request.endpoint in ("static", "bootstrap.static"):
        response.headers["Cache-Control"] = "no-cache"
    return response


def _explain(error: Exception) -> Response:
    if isinstance(error, HTTPException):
        response = _error(error.description, error.code or 500)
        response.headers.extend((name, value) for name, value in error.get_headers() if name != "Content-Type")
        return response
    if isinstance(error, PathKGError):
        return _error(str(error), next((code for kind, code in _STATUS.items() if isinstance(error, kind)), 500))
    # Flask would log the message and the path, and either may hold a report's text or id.
    current_app.logger.error("%s %s: %s", request.method, request.url_rule, describe_fault(error))
    return _error("a fault in PathKG; the service's log has its place", 500)


def _error(message: str | None, status: int) -> Response:
    if "text/html" not in request.accept_mimetypes.values():
        response = jsonify(error=message)
    elif status == 401 and request.endpoint != "signin.form":
        wanted = f"{quote(request.path)}?{request.query_string.decode('latin-1')}".removesuffix("?")
        return make_response(redirect(url_for("signin.form", next=wanted if request.method == "GET" else None), 303))
    else:
        response = make_response(render_template("error.html", title=HTTP_STATUS_CODES[status], message=message))
    response.status_code = status
    return response
