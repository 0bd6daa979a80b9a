"""`vocab import`, `vocab export` and `vocab check`."""

from pathlib import Path
from typing import IO

import click

from service.cli.common import note, open_workspace, workspace_option
from service.cli.vocab import show_preview

_SHOWN = 15  # lines of each list, unless all are asked for


@click.command("import")
@workspace_option
@click.argument("file", type=click.Path(dir_okay=False, readable=False, path_type=Path))
@click.option("--branch", "branches", multiple=True, metavar="ID_OR_NAME", help="Only this term and all below it.")
@click.option("--parent", metavar="TERM", help="The concept for terms that have no known one above them.")
@click.option("--allow", multiple=True, metavar="SPELLING", help="Import this held spelling too. May be repeated.")
@click.option("--dry-run", is_flag=True, help="List every change and every held spelling, and import nothing.")
def import_ontology(
    file: Path, branches: tuple[str, ...], parent: str | None, allow: tuple[str, ...], dry_run: bool
) -> None:
    """Add the terms of an OBO, OWL or SKOS file, as one edit. Doubtful spellings are held back and listed."""
    ontologies = open_workspace(create=True).ontologies
    planned = ontologies.plan(file, branches=branches, parent=parent, allow=allow)
    shown = planned.as_json()
    click.echo(
        "{terms:,} terms, {known:,} of them known: {concepts:,} new concepts, {spellings:,} spellings, "
        "{codes:,} codes, and new parents for {parents:,} concepts".format(**shown)
    )
    if dry_run:
        _list("Changes", shown["changes"], None)
    for title, asides in (("Held back; --allow imports one", planned.plan.held), ("Left out", planned.plan.refused)):
        lines = [f"{each.spelling}\t{each.term}\t{each.why}" for each in asides]
        _list(title, lines, None if dry_run else _SHOWN)
    if planned.preview:
        show_preview(planned.preview)
    if not dry_run:
        applied = ontologies.apply(planned)
        undo = applied and f"Imported as edit {applied.edit.number}; pathkg vocab undo {applied.edit.number} undoes it."
        click.echo(undo or "There is nothing to import.")


@click.command("export")
@workspace_option
@click.option("--format", "form", type=click.Choice(["owl", "ttl"]), help="Default: by the output's extension, or owl.")
@click.option("--output", "-o", type=click.File("wb", atomic=True), default="-", help="Default: standard output.")
def export_ontology(form: str | None, output: IO[bytes]) -> None:
    """Write the ontology and the vocabulary, with its edits, as OWL for Protégé."""
    output.write(open_workspace().ontologies.export(form or ("ttl" if str(output.name).endswith(".ttl") else "owl")))


@click.command("check")
@workspace_option
@click.argument("files", nargs=-1, metavar="[FILE]...", type=click.Path(dir_okay=False, readable=False, path_type=Path))
def check_ontology(files: tuple[Path, ...]) -> None:
    """Ask HermiT whether ontology and vocabulary, with any RDF files, are consistent. It needs Java."""
    verdict = open_workspace().ontologies.check(files)
    click.echo(verdict)
    if not verdict:
        raise click.exceptions.Exit(1)


def _list(title: str, lines: list[str], most: int | None) -> None:
    if lines:
        click.echo(f"{title} ({len(lines):,}):")
        click.echo("\n".join(f"  {line}" for line in lines[:most]))
        if most and lines[most:]:
            note(f"  and {len(lines) - most:,} more, which --dry-run lists")
