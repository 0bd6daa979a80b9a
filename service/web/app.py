"""The Flask application: its parts, and how errors become responses."""

import secrets
from collections.abc import Iterable

from flask import Flask, Response, current_app, jsonify, request
from werkzeug.exceptions import HTTPException
from werkzeug.routing import PathConverter

from kg import Workspace
from kg.errors import PathKGError
from kg.graph.sparql import FormatError, QueryError, QueryStopped
from kg.parallel import describe_fault
from kg.readers.records import MAX_RECORD, ReportError, ReportTooLarge
from service.web import access, api, pages, sparql

_STATUS = {ReportTooLarge: 413, ReportError: 400, FormatError: 406, QueryStopped: 503, QueryError: 400}
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; form-action 'self'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class _ReportId(PathConverter):
    """An id may have slashes anywhere, also at its start."""

    regex = ".+"
    part_isolating = False


def create_app(workspace: Workspace, hosts: Iterable[str] = ()) -> Flask:
    """`hosts` are the names, beside the loopback ones, under which clients may reach it."""
    app = Flask(__name__)
    app.config.update(
        HOSTS={"localhost", "127.0.0.1", "::1", *map(str.lower, hosts)},
        MAX_CONTENT_LENGTH=MAX_RECORD,
        MAX_FORM_MEMORY_SIZE=MAX_RECORD,
        SECRET_KEY=secrets.token_bytes(32),
        SESSION_COOKIE_NAME="pathkg",
        SESSION_COOKIE_SAMESITE="Strict",
        WORKSPACE=workspace,
    )
    app.url_map.merge_slashes = False
    app.url_map.converters["id"] = _ReportId
    app.before_request(access.admit)
    app.after_request(_harden)
    app.register_error_handler(Exception, _explain)
    for part in (api, pages, sparql):
        app.register_blueprint(part.routes)
    return app


def _harden(response: Response) -> Response:
    response.headers.update(_HEADERS)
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
    response = jsonify(error=message)
    response.status_code = status
    return response
