"""`recogniser`: training it, and marking sentences from a script."""

from typing import IO

import click
import orjson

from service.cli.common import note, open_workspace, progress_bar, workspace_option


@click.group()
@workspace_option
def recogniser() -> None:
    """Train the entity recogniser that feeds the queue and the masking of names."""


@recogniser.command()
@workspace_option
@click.option("--if-changed", is_flag=True, help="Keep the model unless marks or vocabulary have changed. For cron.")
def train(if_changed: bool) -> None:
    """Learn from the vocabulary and the marked sentences, then read the reports that the model hasn't."""
    learner = open_workspace().recogniser
    if if_changed and learner.is_current():
        note("The model has learned from all marks.")
    else:
        point = learner.train()
        measured = f"; F1 {point.f1:.2f} on {point.checks:,} others" if point.checks else ""
        click.echo(f"Learned from the vocabulary and {point.sentences:,} marked sentences{measured}")
    unread = learner.status()["unread"]
    with progress_bar("Reading", lambda: unread) as advance:
        learner.scan(progress=advance)
    click.echo(f"{unread:,} reports read")


@recogniser.command()
@workspace_option
def status() -> None:
    """Print the counts of marks and the learning curve, as JSON."""
    click.echo(orjson.dumps(open_workspace().recogniser.status(), option=orjson.OPT_INDENT_2))


@recogniser.command("next")
@workspace_option
@click.option("--count", type=click.IntRange(1, 1000), default=10, show_default=True)
def next_sentences(count: int) -> None:
    """Print the sentences most worth marking, a JSON line each, with the entities that the model sees."""
    for sentence in open_workspace().recogniser.sentences(count):
        click.echo(orjson.dumps(sentence))


@recogniser.command()
@workspace_option
@click.argument("file", type=click.File("rb"))
def mark(file: IO[bytes]) -> None:
    """Save marked sentences: lines as `next` prints them, with their entities put right. - is standard input."""
    from kg.errors import RecogniserError
    from kg.workspace.marking import read_mark

    learner, saved, failed = open_workspace().recogniser, 0, 0
    for number, line in enumerate(file.read().removeprefix(b"\xef\xbb\xbf").splitlines(), 1):
        if line.strip():
            try:
                learner.mark(**read_mark(line))
                saved += 1
            except RecogniserError as error:
                note(f"failed: line {number}: {error}")
                failed += 1
    click.echo(f"{saved:,} sentences marked")
    if failed:
        raise click.exceptions.Exit(1)
