"""`query`."""

import sys
from pathlib import Path

import click

from kg.graph.library import shipped_queries
from kg.graph.sparql import GRAPH_FORMATS, TABLE_FORMATS, Query
from service.cli.common import memory_option, open_workspace, timeout_option, workspace_option
from service.spreadsheet import as_csv, csv_rows


@click.command()
@click.argument("source", metavar="[FILE_OR_NAME]", required=False)
@workspace_option
@click.option(
    "--format",
    "form",
    type=click.Choice(list(TABLE_FORMATS | GRAPH_FORMATS)),
    help="Default: csv, drawn as a table on a terminal; turtle for a graph.",
)
@click.option("--set", "settings", multiple=True, metavar="NAME=VALUE", help="A parameter. May be repeated.")
@timeout_option
@memory_option
def query(source: str | None, form: str | None, settings: tuple[str, ...], timeout: float, memory: int) -> None:
    """Run SPARQL from a file, from standard input (-) or by name. Without an argument, list the names."""
    from kg.graph.pool import Limits
    from kg.workspace.visits import visit

    if source is None:
        for name, shipped in shipped_queries().items():
            parameters = "".join(f" [{key}={value}]" for key, value in shipped.parameters.items())
            click.echo(f"{name}{parameters}\n    {shipped.question}")
        return
    if not all("=" in setting for setting in settings):
        raise click.BadParameter("expected NAME=VALUE", param_hint="--set")
    text = _read(source)
    workspace = open_workspace(limits=Limits(timeout, memory))
    text = workspace.query_text(text, dict(setting.split("=", 1) for setting in settings))
    visit().detail = text
    found = workspace.answer(Query(text, TABLE_FORMATS.get(form or "csv"), GRAPH_FORMATS.get(form or "turtle")))
    if found.media_type != TABLE_FORMATS["csv"]:
        click.echo(found.body, nl=not found.body.endswith(b"\n"))
    elif form or not sys.stdout.isatty():
        click.echo(as_csv(csv_rows(found.body)), nl=False)
    else:
        _draw(*csv_rows(found.body))


def _read(source: str) -> str:
    shipped = shipped_queries()
    if source == "-":
        data = sys.stdin.buffer.read()
    elif source in shipped and not Path(source).is_file():
        return shipped[source].text
    else:
        try:
            data = Path(source).read_bytes()
        except OSError as error:
            raise click.ClickException(f"{source}: {error.strerror}; the names are {', '.join(shipped)}") from None
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise click.ClickException(f"{source}: not UTF-8; save the query as UTF-8") from None


def _draw(header: list[str], *rows: list[str]) -> None:
    from rich.console import Console
    from rich.table import Column, Table

    table = Table(*(Column(name, overflow="fold") for name in header))
    for row in rows:
        table.add_row(*row)
    Console(markup=False, emoji=False).print(table)
