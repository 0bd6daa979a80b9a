"""Importing, exporting and checking ontologies: the API, and the page over it."""

from typing import TYPE_CHECKING

from flask import Blueprint, Response, abort, jsonify, render_template, request

from kg.archive import Access
from kg.ontologies import SUFFIXES
from service.web.access import needs, workspace
from service.web.arguments import whole_number

if TYPE_CHECKING:
    from kg.workspace.ontologies import Import

routes = Blueprint("ontologies", __name__)

_MEDIA_TYPES = {"owl": "application/rdf+xml", "ttl": "text/turtle"}


@routes.get("/ontologies")
@needs(Access.CURATOR, None, menu="Ontologies")
def page() -> str:
    return render_template("ontologies.html", suffixes=SUFFIXES, most=request.max_content_length)


@routes.get("/api/ontology")
@needs(Access.READER, "export ontology")
def export() -> Response:
    content = workspace().ontologies.export(form := request.args.get("format") or "owl")
    disposition = {"Content-Disposition": f"attachment; filename=pathkg.{form}"}
    return Response(content, mimetype=_MEDIA_TYPES[form], headers=disposition)


@routes.post("/api/ontology/preview")
@needs(Access.CURATOR, "preview import")
def preview() -> Response:
    return jsonify(_planned().as_json())


@routes.post("/api/ontology/import")
@needs(Access.CURATOR, "import ontology")
def import_file() -> Response:
    planned = _planned()
    applied = workspace().ontologies.apply(planned, base=whole_number("base", 0) if "base" in request.args else None)
    return jsonify(planned.as_json() | {"applied": applied and applied.as_json()})


@routes.post("/api/ontology/check")
@needs(Access.CURATOR, "check ontology")
def check() -> Response:
    verdict = workspace().ontologies.check()
    return jsonify(verdict._asdict() | {"summary": str(verdict)})


def _planned() -> Import:
    if name := request.args.get("name"):
        file, options = (name, request.get_data()), request.args
    else:
        sent = request.files.get("file") or abort(400, "send a form with the field file, or a file with ?name=FILE")
        file, options = (sent.filename or "", sent.read()), request.values
    branches = filter(None, map(str.strip, options.getlist("branch")))
    parent = options.get("parent", "").strip() or None
    return workspace().ontologies.plan(file, branches=branches, parent=parent, allow=options.getlist("allow"))
