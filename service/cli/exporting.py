"""`export`."""

import sys
from pathlib import Path
from typing import IO

import click

from kg.exports import FORMATS, TABLES
from service.cli.common import open_workspace, workspace_option


@click.command()
@workspace_option
@click.option("--format", "form", type=click.Choice(list(FORMATS)), help="Default: by the output's extension, or csv.")
@click.option("--table", type=click.Choice(TABLES), help="Of csv, xlsx and parquet. Default: fields; for xlsx, four.")
@click.option("--output", "-o", type=click.Path(path_type=Path), help="A file; for omop, a folder or a zip file.")
@click.option("--report", "reports", multiple=True, metavar="ID", help="Only this report. May be repeated.")
@click.option(
    "--reports",
    "listed",
    type=click.File(encoding="utf-8-sig"),
    help="Only the ids in this file (- for input), one a line.",
)
@click.option("--no-ontology", is_flag=True, help="Leave the graph of ontology and vocabulary out of RDF.")
def export(
    no_ontology: bool,
    form: str | None,
    table: str | None,
    output: Path | None,
    reports: tuple[str, ...],
    listed: IO[str] | None,
) -> None:
    """Write tables, the graph, FHIR or OMOP. By default, a row for each report: its id and its fields."""
    ids = [*reports, *filter(None, (line.strip() for line in listed or ()))] if reports or listed else None
    if output and str(output) != "-":
        open_workspace().exports.save(output, form, table=table, reports=ids, ontology=not no_ontology)
    elif form in ("xlsx", "parquet", "omop") and sys.stdout.isatty():
        raise click.UsageError(f"{form} is no text; name a file with --output")
    else:
        open_workspace().exports.write(
            sys.stdout.buffer, form or "csv", table=table, reports=ids, ontology=not no_ontology
        )
        sys.stdout.buffer.flush()
