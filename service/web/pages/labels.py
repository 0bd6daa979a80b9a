"""A label's pages: naming a question, and teaching it report by report."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from flask import Blueprint, abort, flash, redirect, render_template, request, url_for
from werkzeug import Response

from kg.archive import Access
from kg.archive.labels import LabelError, Seed
from kg.cohorts.criteria import CriteriaError
from kg.cohorts.labels import label_criterion
from kg.learn.sample import Rate
from kg.readers import ReportError
from service.web.access import needs, workspace
from service.web.files import sent_files
from service.web.labels import delete_label, logged, named

routes = Blueprint("label", __name__)

_SKIPS = 20  # that the address remembers
_UNSHOWN = str.maketrans("\r\0", "  ")  # a browser would drop these, and shift every offset after them


class Stretch(NamedTuple):
    """A sentence, or what lies between two."""

    start: int
    end: int
    is_sentence: bool
    pieces: list[tuple[str, dict[str, Any] | None]]  # each with the mark on it
    highlight: dict[str, Any] | None


@routes.get("/labels")
@needs(Access.READER, "list labels", menu="Labels")
def every(error: Exception | None = None) -> tuple[str, int]:
    listed = [each.outline() for each in workspace().labels.all()]
    page = render_template("labels.html", listed=listed, criterion=label_criterion, error=error, typed=request.form)
    return page, 400 if error else 200


@routes.post("/labels")
@needs(Access.CURATOR, "add label")
def add() -> Response | tuple[str, int]:
    form = request.form
    answers = [answer for answer in form.get("answers", "").split(",") if answer.strip()]
    try:
        seeds = [seed for seed in [_seed(answers[0], "")] if seed.criteria or seed.words] if answers else []
        label = logged(workspace().labels.add(form.get("name", ""), answers, form.get("question", ""), seeds))
    except (LabelError, CriteriaError) as error:
        return every(error)
    return redirect(url_for(".page", number=label.number), 303)


@routes.get("/labels/<int:number>")
@needs(Access.READER, "review label")
def page(number: int) -> str:
    label, queue, skip = named(number), request.args.get("queue", "auto"), request.args.getlist("skip")[-_SKIPS:]
    if report_id := request.args.get("id"):
        review = label.review(report_id)
    else:
        review = label.review(due.id, sample=due.sample) if (due := label.next(queue, skip)) else {}
    return render_template(
        "label.html",
        label=label.status(),
        review=review,
        stretches=list(_stretches(review)) if review else [],
        here={"number": number, "queue": None if queue == "auto" else queue, "skip": skip},
        queue=queue,
        criterion=label_criterion,
        rate=lambda counted: Rate(**counted),
    )


@routes.post("/labels/<int:number>/answers")
@needs(Access.CURATOR, "answer label")
def answer(number: int) -> Response:
    label, report_id = named(number), request.form.get("id", "")
    if "answer" not in request.form:
        label.retract(report_id)
        return _back(number, id=None if "sample" in request.form else report_id)
    label.answer(report_id, request.form["answer"], sample="sample" in request.form)
    return _back(number)


@routes.post("/labels/<int:number>/marks")
@needs(Access.CURATOR, "mark span")
def mark(number: int) -> Response:
    label, form = named(number), request.form
    start, end, version, gone = (form.get(name, type=int) for name in ("start", "end", "version", "unmark"))
    if gone:
        label.unmark(gone)
    elif start is None or end is None:
        abort(400, "choose a sentence or select some words first")
    else:
        answer = form.get("answer") or form.get("reject", "")
        label.mark(form.get("id", ""), start, end, answer, reject="reject" in form, version=version)
    return _back(number, id=form.get("id"), at=start)


@routes.post("/labels/<int:number>/seeds")
@needs(Access.CURATOR, "seed label")
def seed(number: int) -> Response:
    label = named(number)
    try:
        matched = label.seed(_seed(answer, str(at)) for at, answer in enumerate(label.answers))
        flash(
            " ".join(f"The seeds of {each} match {count:,} reports." for each, count in matched.items()) or "No seeds."
        )
    except (LabelError, CriteriaError) as error:
        flash(f"The seeds are unchanged: {str(error)[:300]}", "danger")
    return _back(number)


@routes.post("/labels/<int:number>/train")
@needs(Access.CURATOR, "train label")
def train(number: int) -> Response:
    label = named(number)
    try:
        for file in sent_files() or ():
            taught = workspace().labels.read_gold(label.name, file)
            flash(f"Read {sum(taught.answers.values()):,} answers.")
            if failures := taught.failures:
                flash(f"Rows that failed: {len(failures):,}. The first is {str(failures[0])[-300:]}.", "danger")
        flash(f"Cross-validated accuracy: {label.train().accuracy}.")
    except (LabelError, ReportError) as error:
        flash(f"Not trained: {str(error)[-300:]}", "danger")
    return _back(number)


@routes.get("/labels/<int:number>/compare")
@needs(Access.CURATOR, "compare models")
def compare(number: int) -> str:
    label = named(number)
    return render_template("label_compare.html", label=label, rows=label.compare())


@routes.post("/labels/<int:number>/delete")
@needs(Access.CURATOR, "delete label")
def delete(number: int) -> Response:
    delete_label(named(number))
    flash("The label is deleted.")
    return redirect(url_for(".every"), 303)


def _seed(answer: str, suffix: str) -> Seed:
    words = tuple(filter(str.strip, request.form.get(f"words{suffix}", "").split(",")))
    return Seed(answer, request.form.get(f"criteria{suffix}", "").strip(), words)


def _back(number: int, **values: Any) -> Response:
    kept = {"queue": request.args.get("queue"), "skip": request.args.getlist("skip")}
    return redirect(url_for(".page", number=number, **kept, **values), 303)  # type: ignore[arg-type]


def _stretches(review: dict[str, Any]) -> Iterator[Stretch]:
    text, marks = review["text"].translate(_UNSHOWN), review["marks"]
    sentences = {(each["start"], each["end"]) for each in review["sentences"]}
    highlights = {each["start"]: each for each in review["highlights"]}
    edges = {edge for each in marks for edge in (each["start"], each["end"])}
    for start, end in pairwise(sorted({0, len(text), *(edge for span in sentences for edge in span)})):
        pieces = [
            (text[left:right], next((each for each in marks[::-1] if each["start"] <= left < each["end"]), None))
            for left, right in pairwise(sorted({start, end, *(edge for edge in edges if start < edge < end)}))
        ]
        yield Stretch(start, end, (start, end) in sentences, pieces, highlights.get(start))
