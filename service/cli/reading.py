"""`extract` and `ingest`."""

import gc
import sys
from pathlib import Path

import click
import orjson

from kg.model import Report
from kg.output import as_json
from kg.parallel import each_report
from kg.pipeline import Pipeline
from kg.readers import Failure, Layout, count_reports, read_reports
from kg.settings import change_settings
from kg.triples.engines import engine_of
from service.cli.common import (
    collect_less,
    exit_on,
    jobs_option,
    note,
    open_workspace,
    paths_argument,
    progress_bar,
    warn_if_stale,
    workspace_folder,
    workspace_option,
)
from service.cli.models import chosen_settings, engine_options

_CHANGES = {
    "updated": "now version {}; the earlier version is kept",
    "outdated": "kept in the history as version {}, because a later or more final version stands",
    "withdrawn": "withdrawn by its sender, so it is out of the graph; its versions are kept",
}
_column_option = click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="FIELD=NAME",
    help="The column or key of id, text, patient, date, sex, age, birth, pathologist, line, section or status. "
    "May be repeated; without a NAME, the field is left out.",
)
_dates_option = click.option(
    "--dates", type=click.Choice(["dmy", "mdy"]), help="Whether 01/02/2024 has the day or the month first."
)


@click.command()
@paths_argument
@_column_option
@_dates_option
@jobs_option
@engine_options
@workspace_option
@click.option(
    "--terms",
    multiple=True,
    metavar="TSV",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="More vocabulary. May be repeated.",
)
def extract(
    paths: tuple[Path, ...],
    columns: tuple[str, ...],
    dates: str | None,
    jobs: int | None,
    terms: tuple[Path, ...],
) -> None:
    """Print each report's triples and findings as a JSON line. Stores nothing."""
    layout = Layout.parse(columns, dates)
    engine = engine_of(chosen_settings()[0])
    engine.check()
    gc.disable()
    pipeline = Pipeline(terms, engine)
    gc.freeze()  # the vocabulary lives as long as the process, so the collector need not walk it again and again
    gc.enable()

    def line(report: Report) -> bytes:
        found = as_json(report.text, pipeline.extract(report.text))
        return orjson.dumps({"id": report.id} | found, option=orjson.OPT_APPEND_NEWLINE)

    failures = []
    with progress_bar("Extracting", lambda: count_reports(paths), show=not sys.stdout.isatty()) as advance:
        for outcome in each_report(line, read_reports(paths, layout, distinct=True), pipeline.jobs(jobs)):
            if isinstance(outcome, Failure):
                failures.append(outcome)
            else:
                sys.stdout.buffer.write(outcome)
            advance()
    sys.stdout.buffer.flush()
    exit_on(failures)


@click.command()
@paths_argument
@_column_option
@_dates_option
@workspace_option
@jobs_option
@engine_options
def ingest(paths: tuple[Path, ...], columns: tuple[str, ...], dates: str | None, jobs: int | None) -> None:
    """Archive reports, and add them to the graph. A choice of engine becomes the workspace's setting."""
    from kg.workspace.backups import make_folder

    layout = Layout.parse(columns, dates)
    folder, (settings, changes) = workspace_folder().expanduser(), chosen_settings()
    engine_of(settings).check()
    if changes:
        make_folder(folder)
        change_settings(folder, changes)
        note("the workspace's settings now have " + ", ".join(f'{key} = "{value}"' for key, value in changes.items()))
    collect_less()
    workspace = open_workspace(create=True)
    with progress_bar("Ingesting", lambda: count_reports(paths)) as advance:
        summary = workspace.ingest(paths, jobs=jobs, progress=advance, layout=layout)
    for outcome in summary.outcomes:
        if told := _CHANGES.get(outcome.change):
            note(f"{outcome.id}: {told.format(outcome.version)}")
    click.echo(summary)
    warn_if_stale(workspace)
    exit_on(summary.failures)
