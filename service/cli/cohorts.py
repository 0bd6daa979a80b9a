"""`cohort`."""

import sys

import click

from service.cli.common import note, open_workspace, warn_if_stale, workspace_option

_NAMED = 10  # unsure hits that a note names


@click.command()
@click.argument("criteria")
@workspace_option
@click.option(
    "--per",
    type=click.Choice(["tumor", "report", "patient"]),
    default="tumor",
    show_default=True,
    help="What all the criteria must hold of.",
)
@click.option(
    "--format",
    "form",
    type=click.Choice(["ids", "json", "sparql", "csv", "xlsx", "ttl", "key"]),
    default="ids",
    show_default=True,
    help="json adds counts and every hit's evidence; sparql prints the query; "
    "csv, xlsx and ttl are exports with study codes, and key says what those stand for.",
)
def cohort(criteria: str, per: str, form: str) -> None:
    """Print the ids of the reports that match, as in: pathkg cohort 'lymphoma and CD30+ and not CD20+'."""
    import orjson

    from kg.workspace.visits import visit

    workspace = open_workspace()
    visit().detail = criteria
    found = workspace.cohort(criteria, per)
    if form == "sparql":
        click.echo(found.sparql, nl=False)
        return
    if form == "xlsx" and sys.stdout.isatty():
        raise click.UsageError("xlsx is no text; send the output to a file")
    if form in ("csv", "xlsx", "ttl", "key"):
        workspace.export_study(workspace.studies.unsaved(criteria, per), form, sys.stdout.buffer)
        sys.stdout.buffer.flush()
    elif form == "json":
        click.echo(orjson.dumps(found.as_json(0, found.reports)))
    else:
        click.echo("".join(f"{report_id}\n" for report_id in found), nl=False)
    note(f"{found.words}\nReports: {found.reports:,}. Patients: {found.patients:,}.")
    if unsure := [hit.id for hit in found.hits if hit.unsure]:
        note(f"To review, as they rest on a doubtful finding ({len(unsure):,}): {', '.join(unsure[:_NAMED])}")
    for aside in found.asides:
        note(f"{aside.message}.")
    warn_if_stale(workspace)
