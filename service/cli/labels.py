"""`label`: questions that are learned from a few answers."""

import sys
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from service.cli.common import exit_on, jobs_option, note, open_workspace, progress_bar, workspace_option

if TYPE_CHECKING:
    from kg.archive.labels import Seed
    from kg.workspace.labels import Label

_name = click.argument("name")
_words = click.option("--words", multiple=True, metavar="ANSWER=WORD,…", help="Words that point to an answer.")
_criteria = click.option("--criteria", multiple=True, metavar="ANSWER=CRITERIA", help="A cohort that mostly has it.")
_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


@click.group()
def label() -> None:
    """Teach a question by a few answers, and have every report labelled."""


@label.command()
@_name
@click.argument("answers", nargs=-1)
@workspace_option
@click.option("--question", default="", help="What reviewers are asked.")
@_words
@_criteria
def add(name: str, answers: tuple[str, ...], question: str, words: tuple[str, ...], criteria: tuple[str, ...]) -> None:
    """Name a label and its answers, by default yes and no."""
    added = open_workspace().labels.add(name, answers or ("yes", "no"), question, _seeds(words, criteria))
    note(_counts(added.outline()))


@label.command()
@_name
@workspace_option
@_words
@_criteria
def seed(name: str, words: tuple[str, ...], criteria: tuple[str, ...]) -> None:
    """Replace a label's seeds: first guesses that fade as reviews come in."""
    for answer, reports in _label(name).seed(_seeds(words, criteria)).items():
        note(f"The seeds of {answer} match {reports:,} reports.")


@label.command("list")
@workspace_option
def every() -> None:
    """Print each label with its counts."""
    for each in open_workspace().labels.all():
        click.echo(_counts(each.outline()))


@label.command()
@_name
@workspace_option
@click.option("--gold", type=click.Path(dir_okay=False, path_type=Path), help="A table with the columns id and label.")
@click.option("--replace", is_flag=True, help="Drop the earlier answers outside the random sample first.")
@click.option("--encoder", metavar="NAME|DIR", help="Fine-tune this encoder from the hub or a folder, or: default.")
@click.option("--epochs", type=click.IntRange(1, 100), default=6, show_default=True, help="Of fine-tuning.")
@click.option("--pretrain", type=click.IntRange(0, 10**6), default=0, metavar="STEPS", help="Masked-language training.")
@jobs_option
def train(
    name: str, gold: Path | None, replace: bool, encoder: str | None, epochs: int, pretrain: int, jobs: int | None
) -> None:
    """Learn from people's answers, and label every other report."""
    if (pretrain and not encoder) or (replace and not gold):
        raise click.UsageError("--pretrain goes with --encoder, and --replace with --gold")
    workspace, failures = open_workspace(), []
    if gold:
        taught = workspace.labels.read_gold(name, gold, replace=replace)
        rest = f"; {taught.skipped:,} rows have no answer from a person" if taught.skipped else ""
        note(f"Read {', '.join(f'{count:,} × {answer}' for answer, count in taught.answers.items())}{rest}.")
        failures = taught.failures
    found = workspace.labels.get(name)
    if encoder:
        contest = found.fine_tune(encoder, epochs=epochs, pretrain=pretrain, stage=_stage)
        for model, scores in contest._asdict().items():
            note(
                f"On {scores.accuracy.of:,} held-out answers, {model}: accuracy {scores.accuracy}, F1 {scores.f1:.2f}."
            )
        if contest.linear.f1 > contest.encoder.f1:
            note("The linear model did better. To go back to it, train again without --encoder.")
    else:
        with progress_bar("Reading", lambda: workspace.status().reports) as advance:
            scores = found.train(jobs=jobs, progress=advance)
        note(f"Cross-validated on {scores.accuracy.of:,} answers: accuracy {scores.accuracy}, F1 {scores.f1:.2f}.")
    workspace.recover()
    note(_counts(found.outline()))
    exit_on(failures)


@label.command("next")
@_name
@workspace_option
@click.option("--queue", type=click.Choice(["auto", "teach", "sample"]), default="auto", show_default=True)
@click.option("--skip", multiple=True, metavar="ID", help="Not this report.")
@_json
def following(name: str, queue: str, skip: tuple[str, ...], as_json: bool) -> None:
    """Print the most useful report to review, with its prediction and the sentences behind it."""
    found = _label(name)
    if not (due := found.next(queue, skip)):
        raise click.ClickException("no report is left in this queue")
    _print_review(found.review(due.id, sample=due.sample), as_json)


@label.command()
@_name
@click.argument("report")
@workspace_option
@_json
def show(name: str, report: str, as_json: bool) -> None:
    """Print a report with its prediction, the sentences behind it and its marks."""
    _print_review(_label(name).review(report), as_json)


@label.command()
@_name
@click.argument("report")
@click.argument("answer")
@workspace_option
@click.option("--sample", is_flag=True, help="It is the random sample's next report: measure, and don't train.")
def answer(name: str, report: str, answer: str, sample: bool) -> None:
    """Give a report its answer."""
    _label(name).answer(report, answer, sample=sample)


@label.command()
@_name
@click.argument("report")
@click.argument("start", type=int)
@click.argument("end", type=int)
@click.argument("answer")
@workspace_option
@click.option("--reject", is_flag=True, help="The span does not show this answer.")
def mark(name: str, report: str, start: int, end: int, answer: str, reject: bool) -> None:
    """Say that the text between two offsets shows an answer."""
    _label(name).mark(report, start, end, answer, reject=reject)


@label.command()
@_name
@click.argument("report")
@workspace_option
def retract(name: str, report: str) -> None:
    """Take back a report's answer and marks."""
    _label(name).retract(report)


@label.command()
@_name
@workspace_option
@_json
def status(name: str, as_json: bool) -> None:
    """Print the sample's precision and recall, changed predictions and contradictory feedback."""
    from kg.learn.sample import Rate

    found = _label(name).status()
    if as_json:
        return _print_json(found)
    sample = found["sample"]
    lines = [_counts(found), f"Random sample of {sample['reports']:,}: accuracy {Rate(**sample['accuracy'])}"]
    for each in found["answers"]:
        lines.append(
            f"  {each}: precision {Rate(**sample['precision'][each])}, recall {Rate(**sample['recall'][each])}"
        )
    lines.append(f"Changed by the last training: {found['changed']:,}")
    lines += (f"  {each['id']}: {each['from']} → {each['to']}" for each in found["changes"])
    lines.append(f"Contradictions: {found['contradicted']:,}")
    lines += (f"  {', '.join(each['reports'])}: {each['message']}" for each in found["contradictions"])
    return click.echo("\n".join(lines))


@label.command()
@_name
@workspace_option
@click.option("--folds", type=click.IntRange(2, 20), default=5, show_default=True)
def compare(name: str, folds: int) -> None:
    """Cross-validate classifiers, weightings, n-grams and feature selection, each patient in one fold."""
    rows = _label(name).compare(folds)
    _print_csv([rows[0]._fields, *rows])


@label.command()
@_name
@workspace_option
def export(name: str) -> None:
    """Print id,label,probability,source for every report."""
    from kg.workspace.labels import export_rows

    _print_csv(export_rows(_label(name)))


@label.command()
@_name
@workspace_option
@click.option("--images", required=True, type=click.Path(path_type=Path), help="A folder, or a table of id and image.")
def manifest(name: str, images: Path) -> None:
    """Print each image with its report's label, gold or silver, and a split by patient."""
    from kg.learn.manifest import Row

    found = _label(name).manifest(images)
    _print_csv([Row._fields, *found.rows])
    note(
        f"{len(found.rows):,} images. Left out: {found.unknown:,} of no report, {found.unlabelled:,} without a label, "
        f"{found.withheld:,} silver ones of held-out patients."
    )


@label.command()
@_name
@workspace_option
@click.confirmation_option(prompt="Delete the label with all its answers and marks?")
def delete(name: str) -> None:
    """Delete a label with its answers, marks and model."""
    _label(name).delete()


def _label(name: str) -> Label:
    workspace = open_workspace()
    found = workspace.labels.get(name)
    if click.get_current_context().command.name in ("export", "manifest"):
        workspace.make_readable()  # labels whatever a crash left without one
    return found


def _seeds(words: Iterable[str], criteria: Iterable[str]) -> list[Seed]:
    from kg.archive.labels import Seed

    def parts(option: str) -> tuple[str, str]:
        answer, equals, rest = option.partition("=")
        if not equals:
            raise click.UsageError("a seed names its answer first, as in: --words yes=nodule,mass")
        return answer, rest

    by_words = (Seed(answer, words=tuple(rest.split(","))) for answer, rest in map(parts, words))
    return [*by_words, *(Seed(*parts(each)) for each in criteria)]


def _stage(title: str, steps: int) -> AbstractContextManager[Callable[[], None]]:
    return progress_bar(title, lambda: steps, show=steps > 0)


def _counts(outline: dict[str, Any]) -> str:
    gold, silver, model = outline["gold"], outline["silver"], outline["model"]
    counts = [f"{each} {gold[each]:,} gold + {silver[each]:,} silver" for each in outline["answers"]]
    state = f"model {model['version']}, {model['encoder'] or 'linear'}" if model else "no model yet"
    lacking = f"; {outline['unlabelled']:,} without a label" if outline["unlabelled"] else ""
    return f"{outline['name']} ({state}): {'; '.join(counts)}{lacking}"


def _print_review(review: dict[str, Any], as_json: bool) -> None:
    if as_json:
        return _print_json(review)
    text = "".join(each if each.isprintable() or each in "\n\t" else " " for each in review["text"])
    lines = [review["id"], text, ""]
    if review["sample"]:
        lines.append("This report is of the random sample: answer it with --sample.")
    if review["predicted"]:
        lines.append(f"Predicted: {review['predicted']} ({review['probability']:.2f})")
    for each in (*review["highlights"], *review["marks"]):
        how = {None: "points to", True: "marked", False: "rejected as"}[each.get("supports")]
        words = " ".join(text[each["start"] : each["end"]].split())
        lines.append(f"  {each['start']} {each['end']} {how} {each['answer']}: {words}")
    if review["answer"]:
        lines.append(f"Answered: {review['answer']}")
    return click.echo("\n".join(lines))


def _print_json(value: object) -> None:
    import orjson

    click.echo(orjson.dumps(value))


def _print_csv(rows: Iterable[Iterable[object]]) -> None:
    from kg.exports.tables import write_csv

    write_csv(rows, sys.stdout.buffer)
    sys.stdout.buffer.flush()
