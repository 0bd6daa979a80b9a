"""The JSON API of labels."""

from typing import Any

import msgspec
from flask import Blueprint, Response, abort, request, url_for

from kg.archive import Access
from kg.archive.labels import Seed
from kg.learn.manifest import Row
from kg.readers import Source
from kg.workspace.labels import EPOCHS, FOLDS, Label, export_rows
from service.spreadsheet import as_csv
from service.web.access import audit, needs, require, user, workspace
from service.web.api import json_body, json_response
from service.web.arguments import whole_number
from service.web.files import sent_files

routes = Blueprint("labels", __name__, url_prefix="/api/labels")


class _Body(msgspec.Struct, forbid_unknown_fields=True):
    pass


class _Seed(_Body):
    answer: str
    criteria: str = ""
    words: tuple[str, ...] = ()

    def as_seed(self) -> Seed:
        return Seed(self.answer, self.criteria, self.words)


class _New(_Body):
    name: str
    answers: tuple[str, ...] = ("yes", "no")
    question: str = ""
    seeds: tuple[_Seed, ...] = ()


class _Seeds(_Body):
    seeds: tuple[_Seed, ...]


class _Answer(_Body):
    id: str
    answer: str | None  # None takes it back
    sample: bool = False


class _Mark(_Body):
    id: str
    start: int
    end: int
    answer: str
    reject: bool = False
    version: int | None = None


class _Training(_Body):
    gold: dict[str, str] = {}
    encoder: str | None = None
    epochs: int = EPOCHS
    pretrain: int = 0


@routes.get("")
@needs(Access.READER, "list labels")
def every() -> Response:
    return json_response({"labels": [each.outline() for each in workspace().labels.all()]})


@routes.post("")
@needs(Access.CURATOR, "add label")
def add() -> Response:
    new = _sent(_New)
    label = logged(workspace().labels.add(new.name, new.answers, new.question, map(_Seed.as_seed, new.seeds)))
    response = json_response(label.status())
    response.status_code, response.location = 201, url_for(".status", name=label.name)
    return response


@routes.get("/<string:name>")
@needs(Access.READER, "view label")
def status(name: str) -> Response:
    return json_response(named(name).status())


@routes.delete("/<string:name>")
@needs(Access.CURATOR, "delete label")
def delete(name: str) -> Response:
    delete_label(named(name))
    return Response(status=204)


@routes.put("/<string:name>/seeds")
@needs(Access.CURATOR, "seed label")
def seed(name: str) -> Response:
    matched = (label := named(name)).seed(map(_Seed.as_seed, _sent(_Seeds).seeds))
    return json_response(label.status() | {"matched": matched})


@routes.get("/<string:name>/review")
@needs(Access.READER, "review label")
def review(name: str) -> Response:
    label = named(name)
    if report_id := request.args.get("id"):
        return json_response(label.review(report_id))
    due = label.next(request.args.get("queue", "auto"), request.args.getlist("skip"))
    return json_response(label.review(due.id, sample=due.sample)) if due else Response(status=204)


@routes.post("/<string:name>/answers")
@needs(Access.CURATOR, "answer label")
def answer(name: str) -> Response:
    label, given = named(name), _sent(_Answer)
    if given.answer is None:
        label.retract(given.id)
    else:
        label.answer(given.id, given.answer, sample=given.sample)
    return json_response(label.status())


@routes.post("/<string:name>/marks")
@needs(Access.CURATOR, "mark span")
def mark(name: str) -> Response:
    label, span = named(name), _sent(_Mark)
    label.mark(span.id, span.start, span.end, span.answer, reject=span.reject, version=span.version)
    return json_response(label.status())


@routes.delete("/<string:name>/marks/<int:mark>")
@needs(Access.CURATOR, "mark span")
def unmark(name: str, mark: int) -> Response:
    (label := named(name)).unmark(mark)
    return json_response(label.status())


@routes.post("/<string:name>/train")
@needs(Access.CURATOR, "train label")
def train(name: str) -> Response:
    gold = None if request.is_json else _table()
    found: dict[str, Any] = {}
    asked = _Training() if gold else _sent(_Training)
    if asked.encoder:
        require(Access.ADMIN)  # it reads a folder of the server or downloads, and may run for hours
    if table := gold or asked.gold:
        taught = workspace().labels.read_gold(name, table, replace=request.args.get("replace") == "true")
        failures = [{"source": each.source, "cause": each.cause} for each in taught.failures]
        found |= {"read": taught.answers, "skipped": taught.skipped, "failures": failures}
    label = named(name)
    if asked.encoder:
        contest = label.fine_tune(asked.encoder, epochs=asked.epochs, pretrain=asked.pretrain)
        found |= {"held_out": {model: each.as_json() for model, each in contest._asdict().items()}}
    else:
        found |= {"cross_validated": label.train().as_json()}
    response = json_response(label.status() | found)
    response.status_code = 207 if found.get("failures") else 200
    return response


@routes.get("/<string:name>/compare")
@needs(Access.CURATOR, "compare models")
def compare(name: str) -> Response:
    return json_response({"models": [row._asdict() for row in named(name).compare(whole_number("folds", FOLDS))]})


@routes.get("/<string:name>/export")
@needs(Access.READER, "export label")
def export(name: str) -> Response:
    workspace().make_readable()
    return _download(as_csv(export_rows(label := named(name))), f"label-{label.number}.csv")


@routes.post("/<string:name>/manifest")
@needs(Access.READER, "export manifest")
def manifest(name: str) -> Response:
    found = (label := named(name)).manifest(_table() or abort(400, "send a table with the columns id and image"))
    response = _download(as_csv([Row._fields, *found.rows]), f"manifest-{label.number}.csv")
    response.headers["PathKG-Left-Out"] = ", ".join(f"{why}={getattr(found, why)}" for why in found._fields[1:])
    return response


def named(name: str | int) -> Label:
    return logged(workspace().labels.get(name))


def logged(label: Label) -> Label:
    audit(f"label {label.number}")
    return label


def delete_label(label: Label) -> None:
    if user().role is not Access.ADMIN and label.owner != user().name:
        abort(403, "only an admin may delete someone else's label")
    label.delete()


def _table() -> Source | None:
    sent = sent_files()
    return abort(400, "send one file") if sent and sent[1:] else sent[0] if sent else None


def _sent[Body: _Body](kind: type[Body]) -> Body:
    try:
        return msgspec.convert(json_body(), kind)
    except msgspec.ValidationError as error:
        abort(400, str(error)[:300])


def _download(data: bytes, name: str) -> Response:
    return Response(data, mimetype="text/csv", headers={"Content-Disposition": f"attachment; filename={name}"})
