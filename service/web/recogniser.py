"""The recogniser's API, and the page on which sentences are marked through it."""

from flask import Blueprint, Response, abort, jsonify, render_template, request

from kg.archive import Access
from kg.readers import checked_text
from kg.recogniser import CATEGORIES
from kg.workspace.marking import read_mark
from service.web.access import needs, workspace
from service.web.arguments import whole_number

routes = Blueprint("recogniser", __name__)

_KEYS = dict(zip(CATEGORIES, "dfcmsrtipol", strict=True))
_MOST_TEXT = 100_000  # characters


@routes.get("/annotate")
@needs(Access.CURATOR, None, menu="Annotate")
def page() -> str:
    return render_template("annotate.html", keys=_KEYS)


@routes.get("/api/recogniser")
@needs(Access.CURATOR, None)
def status() -> Response:
    return jsonify(workspace().recogniser.status())


@routes.get("/api/recogniser/sentences")
@needs(Access.CURATOR, "view sentences")
def sentences() -> Response:
    return jsonify(sentences=workspace().recogniser.sentences(whole_number("count", 10, 100)))


@routes.post("/api/recogniser/marks")
@needs(Access.CURATOR, "mark sentence")
def mark() -> Response:
    workspace().recogniser.mark(**read_mark(request.get_data().removeprefix(b"\xef\xbb\xbf")))
    return Response(status=204)


@routes.delete("/api/recogniser/marks")
@needs(Access.CURATOR, "unmark sentence")
def unmark() -> Response:
    start, end, version = (whole_number(name, 0) for name in ("start", "end", "version"))
    workspace().recogniser.unmark(request.args.get("report", ""), start, end, version=version)
    return Response(status=204)


@routes.post("/api/recogniser/train")
@needs(Access.CURATOR, "train recogniser")
def train() -> Response:
    return jsonify(workspace().recogniser.train()._asdict())


@routes.post("/api/recogniser/scan")
@needs(Access.CURATOR, "scan reports")
def scan() -> Response:
    return jsonify(unread=workspace().recogniser.scan(whole_number("limit", 100, 1000)))


@routes.post("/api/recogniser/entities")
@needs(Access.CURATOR, "recognise")
def entities() -> Response:
    body = request.get_json()
    if len(text := checked_text(body.get("text") if isinstance(body, dict) else None)) > _MOST_TEXT:
        abort(413, f"the recogniser takes up to {_MOST_TEXT:,} characters at a time")
    return jsonify(entities=workspace().recogniser.recognise(text))
