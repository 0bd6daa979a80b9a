"""`backup`, `restore`, `check` and `erase`."""

from pathlib import Path

import click

from service.cli.common import (
    jobs_option,
    note,
    open_workspace,
    progress_bar,
    warn_if_stale,
    workspace_folder,
    workspace_option,
)

_file_argument = click.argument("file", type=click.Path(dir_okay=False, readable=False, path_type=Path))


@click.command()
@_file_argument
@workspace_option
def backup(file: Path) -> None:
    """Write all that the workspace holds to one file. The service may keep running."""
    open_workspace().backup(file)
    note(f"Wrote {file}. It holds the reports' text and is not encrypted.")


@click.command()
@_file_argument
@workspace_option
@jobs_option
def restore(file: Path, jobs: int | None) -> None:
    """Make a new workspace from a backup."""
    from kg.workspace import Workspace

    with Workspace.restore(file, workspace_folder(), jobs=jobs) as workspace:
        click.echo(f"{_count(workspace.status().reports, 'report')} restored")
        warn_if_stale(workspace)


@click.command()
@workspace_option
def check() -> None:
    """Look for damage in the archive, and compare the graph with it."""
    workspace = open_workspace()
    with progress_bar("Checking", lambda: None) as advance:
        faults = workspace.check(progress=advance)
    for fault in faults:
        click.echo(fault)
    if faults:
        raise click.ClickException(_count(len(faults), "fault"))
    click.echo(f"{_count(workspace.status().reports, 'report')} checked: archive and graph agree")
    warn_if_stale(workspace)


@click.command()
@workspace_option
@click.option("--report", "reports", multiple=True, metavar="ID", help="A report, with all its versions.")
@click.option("--patient", "patients", multiple=True, metavar="ID", help="A patient, with all their reports.")
@click.option("--yes", is_flag=True, help="Don't ask first.")
@jobs_option
def erase(reports: tuple[str, ...], patients: tuple[str, ...], yes: bool, jobs: int | None) -> None:
    """Remove a report or a patient from every file of the workspace, for good."""
    if len(reports + patients) != 1:  # a repeated option would otherwise count only once, in silence
        raise click.UsageError("give one --report ID or one --patient ID")
    report, patient = (ids[0].strip() if ids else None for ids in (reports, patients))
    workspace = open_workspace()
    if not yes and (found := workspace.erase(report=report, patient=patient, dry_run=True)):
        what = f"{_count(len(found.reports), 'report')} ({_count(found.versions, 'version')})"
        click.confirm(f"Erase {what} for good?", abort=True, err=True)
    unfinished = workspace.status().pending
    with progress_bar("Erasing", lambda: workspace.status().reports) as advance:
        erased = workspace.erase(report=report, patient=patient, jobs=jobs, progress=advance)
    if not erased:
        if unfinished:
            note("What an earlier run had left unfinished, such as an erasure, is now done.")
        raise click.ClickException(f"no {'report' if reports else 'patient'} has this id")
    click.echo(f"{_count(len(erased.reports), 'report')} erased ({_count(erased.versions, 'version')})")
    note("Backups and exports made earlier still hold them.")


def _count(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'' if number == 1 else 's'}"
