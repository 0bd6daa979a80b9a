"""`extract` and `ingest`."""

import gc
import sys
from pathlib import Path

import click
import orjson

from kg.model import Report
from kg.output import as_json
from kg.parallel import each_report
from kg.pipeline import ENGINES, Pipeline
from kg.readers import Failure, count_reports, read_reports
from service.cli.common import (
    exit_on,
    jobs_option,
    note,
    open_workspace,
    paths_argument,
    progress_bar,
    warn_if_stale,
    workspace_option,
)


@click.command()
@paths_argument
@jobs_option
@click.option("--engine", type=click.Choice(list(ENGINES)), default="grammar", show_default=True)
@click.option(
    "--terms",
    multiple=True,
    metavar="TSV",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="More vocabulary. May be repeated.",
)
def extract(paths: tuple[Path, ...], jobs: int | None, engine: str, terms: tuple[Path, ...]) -> None:
    """Print each report's triples and findings as a JSON line. Stores nothing."""
    gc.disable()
    pipeline = Pipeline(terms, engine)
    gc.freeze()  # the vocabulary lives as long as the process, so the collector need not walk it again and again
    gc.enable()

    def line(report: Report) -> bytes:
        found = as_json(report.text, pipeline.extract(report.text))
        return orjson.dumps({"id": report.id} | found, option=orjson.OPT_APPEND_NEWLINE)

    failures = []
    with progress_bar("Extracting", lambda: count_reports(paths), show=not sys.stdout.isatty()) as advance:
        for outcome in each_report(line, read_reports(paths), jobs):
            if isinstance(outcome, Failure):
                failures.append(outcome)
            else:
                sys.stdout.buffer.write(outcome)
            advance()
    sys.stdout.buffer.flush()
    exit_on(failures)


@click.command()
@paths_argument
@workspace_option
@jobs_option
def ingest(paths: tuple[Path, ...], jobs: int | None) -> None:
    """Archive reports, and add them to the graph."""
    workspace = open_workspace(create=True)
    with progress_bar("Ingesting", lambda: count_reports(paths)) as advance:
        summary = workspace.ingest(paths, jobs=jobs, progress=advance)
    for outcome in summary.outcomes:
        if outcome.change == "updated":
            note(f"{outcome.id}: now version {outcome.version}; the earlier version is kept")
    click.echo(summary)
    warn_if_stale(workspace)
    exit_on(summary.failures)
