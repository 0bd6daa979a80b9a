"""The JSON API of the vocabulary, the queue and corrections."""

from typing import Any

import msgspec
import orjson
from flask import Blueprint, Response, abort, request

from kg.archive import Access
from kg.curation.hierarchy import matching_terms
from kg.knowledge.changes import Change
from kg.workspace.editor import Applied
from service.web.access import audit, needs, workspace
from service.web.api import json_body, json_response
from service.web.arguments import whole_number

routes = Blueprint("curation", __name__, url_prefix="/api")

_MOST_ITEMS = 200


class _Edit(msgspec.Struct, forbid_unknown_fields=True):
    changes: tuple[Change, ...] = ()
    base: int | None = None


class _Correction(msgspec.Struct, forbid_unknown_fields=True):
    report: str
    finding: int | None = None
    fields: dict[str, Any] | None = None
    stamp: str | None = None


@routes.get("/vocabulary")
@needs(Access.READER, None)
def browse() -> Response:
    return json_response(workspace().editor.browse(request.args.get("term")))


@routes.get("/vocabulary/terms")
@needs(Access.READER, None)
def terms() -> Response:
    return json_response(matching_terms(workspace().pipeline.vocabulary, request.args.get("q", "")))


@routes.post("/vocabulary/preview")
@needs(Access.CURATOR, "preview edit")
def preview() -> Response:
    edit = _sent(_Edit)
    return json_response(workspace().editor.preview(edit.changes, base=edit.base).as_json())


@routes.get("/vocabulary/edits")
@needs(Access.CURATOR, None)
def history() -> Response:
    editor = workspace().editor
    conflicts = editor.conflicts()
    return json_response([edit.as_json() | {"conflicts": conflicts.get(edit.number, [])} for edit in editor.history()])


@routes.post("/vocabulary/edits")
@needs(Access.CURATOR, "edit vocabulary")
def edit() -> Response:
    sent = _sent(_Edit)
    return _applied(workspace().editor.apply(sent.changes, base=sent.base))


@routes.post("/vocabulary/edits/<int:number>/undo")
@needs(Access.CURATOR, "undo edit")
def undo(number: int) -> Response:
    if _is_dry_run():
        return json_response(workspace().editor.preview_undo(number).as_json())
    return _applied(workspace().editor.undo(number))


@routes.get("/vocabulary/export")
@needs(Access.CURATOR, "export edits")
def export_edits() -> Response:
    return _download(workspace().editor.export(), "application/json", "edits.json")


@routes.post("/vocabulary/import")
@needs(Access.CURATOR, "edit vocabulary")
def import_edits() -> Response:
    json_body()
    editor = workspace().editor
    changes = editor.read_export(request.get_data()) or abort(400, "nothing in this file is new here")
    if _is_dry_run():
        return json_response(editor.preview(changes).as_json())
    return _applied(editor.apply(changes, note="import"))


@routes.get("/queue")
@needs(Access.CURATOR, "view queue")
def queue() -> Response:
    limit, offset = whole_number("limit", 20, _MOST_ITEMS), whole_number("offset", 0)
    revision, items = workspace().editor.revision(), workspace().queue.items(limit, offset, rejected=_flag("rejected"))
    return json_response({"revision": revision, "items": [item.as_json() for item in items]})


@routes.post("/queue/<string:item>/accept")
@needs(Access.CURATOR, "edit vocabulary")
def accept(item: str) -> Response:
    sent = _sent(_Edit) if request.get_data() else _Edit()
    return _applied(workspace().queue.accept(item, changes=sent.changes, base=sent.base))


@routes.post("/queue/<string:item>/reject")
@needs(Access.CURATOR, "reject phrase")
def reject(item: str) -> Response:
    workspace().queue.reject(item)
    return Response(status=204)


@routes.post("/queue/<string:item>/restore")
@needs(Access.CURATOR, "restore phrase")
def restore(item: str) -> Response:
    workspace().queue.restore(item)
    return Response(status=204)


@routes.get("/corrections")
@needs(Access.READER, "view corrections")
def corrections() -> Response:
    return json_response(workspace().corrections.list(request.args.get("report")))


@routes.post("/corrections")
@needs(Access.CURATOR, "correct finding")
def correct() -> Response:
    sent, made = _sent(_Correction), workspace().corrections
    audit(reports=[sent.report])
    if sent.finding is None:
        correction = made.add(sent.report, sent.fields or {}, seen=sent.stamp)
    elif sent.fields is None:
        correction = made.reject(sent.report, sent.finding, seen=sent.stamp)
    else:
        correction = made.fix(sent.report, sent.finding, sent.fields, seen=sent.stamp)
    response = json_response(next((each for each in made.list(sent.report) if each["number"] == correction.number), {}))
    response.status_code = 201
    return response


@routes.delete("/corrections/<int:number>")
@needs(Access.CURATOR, "undo correction")
def undo_correction(number: int) -> Response:
    audit(reports=[workspace().corrections.undo(number).report])
    return Response(status=204)


@routes.get("/corrections/export")
@needs(Access.CURATOR, "export corrections")
def export_corrections() -> Response:
    lines = (orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE) for row in workspace().corrections.export())
    return _download(b"".join(lines), "application/jsonl", "corrections.jsonl")


def _sent[Body](shape: type[Body]) -> Body:
    try:
        return msgspec.convert(json_body(), shape)
    except msgspec.ValidationError as error:
        abort(400, str(error))


def _flag(name: str) -> bool:
    if (given := request.args.get(name, "false")) not in ("true", "false"):
        abort(400, f"{name} is true or false")
    return given == "true"


def _is_dry_run() -> bool:
    if dry := _flag("dry_run"):
        audit(action="preview edit")
    return dry


def _applied(applied: Applied) -> Response:
    audit(str(applied.edit.number))
    response = json_response(applied.as_json())
    response.status_code = 201
    return response


def _download(body: bytes, media_type: str, name: str) -> Response:
    return Response(body, mimetype=media_type, headers={"Content-Disposition": f"attachment; filename={name}"})
