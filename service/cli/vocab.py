"""`vocab`: editing the vocabulary, and the queue."""

from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kg.knowledge import changes as C
from kg.model import Section
from service.cli.common import collect_less, exit_on, jobs_option, note, open_workspace, workspace_option

if TYPE_CHECKING:
    from kg.workspace.editor import Applied, Preview

dry_run_option = click.option("--dry-run", is_flag=True, help="Only show what would change.")


@click.group()
@workspace_option
def vocab() -> None:
    """Teach the workspace the practice's language. An edit refreshes the reports that it touches."""


def show_preview(preview: Preview) -> None:
    click.echo(f"{preview.summary}\nReports that would change: {preview.reports:,}")
    if preview.unread:
        click.echo(f"Reports that were not tried, and may change too: {preview.unread:,}")
    for each in preview.examples:
        click.echo(f"  {each.report}: {each.before}[{each.quote}]{each.after}")
        click.echo(
            "".join(f"    {sign} {what}\n" for sign, side in (("-", each.lost), ("+", each.gained)) for what in side),
            nl=False,
        )
    for cohort in preview.cohorts:
        effect = cohort.error or f"{cohort.gained:,} gained, {cohort.lost:,} lost of {cohort.hits:,}"
        click.echo(f"Cohort {cohort.number}, {cohort.name}: {effect}")


def show_applied(applied: Applied) -> None:
    click.echo(f"edit {applied.edit.number}: {applied.edit}\n{applied.reports:,} reports refreshed")
    exit_on(applied.failures)


def _editing(name: str) -> Callable[[Callable[..., Sequence[C.Change]]], click.Command]:
    """Makes a command of a function that gives its changes."""

    def declare(changes_of: Callable[..., Sequence[C.Change]]) -> click.Command:
        @wraps(changes_of)
        def run(dry_run: bool, jobs: int | None, **given: Any) -> None:
            changes = changes_of(**given)
            collect_less()
            editor = open_workspace(create=True).editor
            if dry_run:
                show_preview(editor.preview(changes, jobs=jobs))
            else:
                show_applied(editor.apply(changes, jobs=jobs))

        return vocab.command(name)(workspace_option(dry_run_option(jobs_option(run))))

    return declare


@_editing("add")
@click.argument("label")
@click.option("--parent", "parents", multiple=True, metavar="TERM", help="A broader term. May be repeated.")
@click.option("--synonym", "spellings", multiple=True, metavar="S", help="Another spelling. May be repeated.")
@click.option("--code", "codes", multiple=True, metavar="CODE", help="Such as NCIT:C4194. May be repeated.")
@click.option(
    "--behavior", type=click.Choice(["benign", "uncertain", "in situ", "malignant"]), help="Default: the parent's."
)
@click.option("--site", metavar="TERM", help="The organ that its name implies.")
def add(**fields: Any) -> list[C.Change]:
    """Add a concept. Without a parent it is a morphologic feature."""
    return [C.Add(**fields)]


@_editing("spell")
@click.argument("term")
@click.argument("spellings", nargs=-1, required=True)
@click.option("--remove", is_flag=True, help="Take them away instead.")
def spell(term: str, spellings: tuple[str, ...], remove: bool) -> list[C.Change]:
    """Give a concept more spellings."""
    return [C.Unspell(term, each) if remove else C.Spell(term, each) for each in spellings]


@_editing("code")
@click.argument("term")
@click.argument("codes", nargs=-1, required=True)
@click.option("--remove", is_flag=True, help="Take them away instead.")
def code(term: str, codes: tuple[str, ...], remove: bool) -> list[C.Change]:
    """Give a concept codes, such as ICDO:8500/3."""
    return [C.Uncode(term, each) if remove else C.Code(term, each) for each in codes]


@_editing("rename")
@click.argument("term")
@click.argument("label")
def rename(term: str, label: str) -> list[C.Change]:
    """Give a concept another label. The old one stays a spelling, and queries keep working."""
    return [C.Rename(term, label)]


@_editing("move")
@click.argument("term")
@click.option("--parent", "parents", multiple=True, required=True, metavar="TERM", help="May be repeated.")
def move(term: str, parents: tuple[str, ...]) -> list[C.Change]:
    """Give a concept these parents in place of its own."""
    return [C.Move(term, parents)]


@_editing("merge")
@click.argument("term")
@click.argument("into")
def merge(term: str, into: str) -> list[C.Change]:
    """Make one concept of two. Queries for either find the one that stays."""
    return [C.Merge(term, into)]


@_editing("retire")
@click.argument("term")
def retire(term: str) -> list[C.Change]:
    """Stop reading a concept. Its narrower terms move up."""
    return [C.Retire(term)]


@_editing("phrase")
@click.argument("words")
@click.option("--relation", required=True, help="Such as shows, lacks, suggests, expresses or invades.")
@click.option("--anchor", help="The class of its findings, such as ISHStudy. Default: the relation's.")
def phrase(words: str, relation: str, anchor: str | None) -> list[C.Change]:
    """Add words that state a relation."""
    return [C.Phrase(words, relation, anchor)]


@_editing("cue")
@click.argument("words")
@click.option("--tag", required=True, help="Such as no, hedge, history, relative or plain.")
@click.option("--value", help="Of a side, a grade, an origin, a qualifier or a unit.")
def cue(words: str, tag: str, value: str | None) -> list[C.Change]:
    """Add a cue, such as a negation or a hedge."""
    return [C.Cue(words, tag, value)]


@_editing("heading")
@click.argument("words")
@click.option("--section", required=True, type=click.Choice([section.value for section in Section]))
def heading(words: str, section: str) -> list[C.Change]:
    """Add the heading of a section."""
    return [C.Heading(words, section)]


@vocab.command()
@click.argument("term", required=False)
@workspace_option
def show(term: str | None) -> None:
    """Print a concept and its narrower terms with their numbers of reports; without one, the roots."""
    found = open_workspace().editor.browse(term)
    for name, value in (found["concept"] or {}).items():
        if value or value == 0 and value is not False:
            click.echo(f"{name}: {' | '.join(value) if isinstance(value, list | tuple) else value}")
    for child in found["children"]:
        click.echo(
            f"{child['reports']:>9,}  {child['label']}" + f" ({child['children']} narrower)" * bool(child["children"])
        )


@vocab.command()
@workspace_option
def history() -> None:
    """Print each edit's number, time, author, state and what it did."""
    editor = open_workspace().editor
    for edit in editor.history():
        state = f"undone by {edit.undone_by}" if edit.undone_by else "stands" if edit.stands else "undo"
        click.echo("\t".join((str(edit.number), edit.time, edit.who, state, str(edit))))
    for number, messages in editor.conflicts().items():
        note(f"edit {number} contradicts the shipped vocabulary: {'; '.join(messages)}")


@vocab.command()
@click.argument("number", type=int, required=False)
@workspace_option
@dry_run_option
@jobs_option
def undo(number: int | None, dry_run: bool, jobs: int | None) -> None:
    """Take an edit back; without a number, the last one that stands."""
    editor = open_workspace().editor
    if number is None and not (number := next((edit.number for edit in editor.history() if edit.stands), None)):
        raise click.ClickException("there is no edit to undo")
    if dry_run:
        show_preview(editor.preview_undo(number, jobs=jobs))
    else:
        show_applied(editor.undo(number, jobs=jobs))


@vocab.command("export-edits")
@workspace_option
def export_edits() -> None:
    """Print the edits that stand, as JSON for another site."""
    click.echo(open_workspace().editor.export(), nl=False)


@vocab.command("import-edits")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@workspace_option
@dry_run_option
@jobs_option
def import_edits(file: Path, dry_run: bool, jobs: int | None) -> None:
    """Make another site's edits here, as one edit."""
    editor = open_workspace(create=True).editor
    if not (changes := editor.read_export(file.read_bytes())):
        click.echo("nothing in it is new here")
    elif dry_run:
        show_preview(editor.preview(changes, jobs=jobs))
    else:
        show_applied(editor.apply(changes, note="import", jobs=jobs))


@vocab.command()
@workspace_option
@click.option("--limit", type=click.IntRange(1, 1000), default=20, show_default=True)
@click.option("--rejected", is_flag=True, help="Those that were rejected instead.")
def queue(limit: int, rejected: bool) -> None:
    """Print the phrases that the vocabulary lacks: id, score, reports, phrase, proposal and an example."""
    for item in open_workspace().queue.items(limit, rejected=rejected):
        _, before, quote, after = item.examples[0]
        cells = item.id, item.score, item.reports, item.phrase, C.summary(item.proposal), f"{before}[{quote}]{after}"
        click.echo("\t".join(map(str, cells)))


@vocab.command()
@click.argument("item")
@click.option("--parent", metavar="TERM", help="Add it under this term instead.")
@click.option("--synonym-of", metavar="TERM", help="Make it a spelling of this term instead.")
@workspace_option
@dry_run_option
def accept(item: str, parent: str | None, synonym_of: str | None, dry_run: bool) -> None:
    """Make the edit that the queue proposes for an id."""
    if parent and synonym_of:
        raise click.UsageError("give --parent or --synonym-of, not both")
    workspace = open_workspace()
    found = workspace.queue.get(item)
    changes = found.proposal
    if parent:
        changes = [C.Add(found.phrase, (parent,), tuple(found.variants))]
    elif synonym_of:
        changes = [C.Spell(synonym_of, each) for each in (found.phrase, *found.variants)]
    if dry_run:
        show_preview(workspace.editor.preview(changes))
    else:
        show_applied(workspace.queue.accept(item, changes=changes))


@vocab.command()
@click.argument("items", nargs=-1, required=True)
@click.option("--undo", "back", is_flag=True, help="Put them back into the queue.")
@workspace_option
def reject(items: tuple[str, ...], back: bool) -> None:
    """Keep phrases out of the queue, by their ids."""
    waiting = open_workspace().queue
    for item in items:
        waiting.restore(item) if back else waiting.reject(item)


@vocab.command()
@workspace_option
@click.option(
    "--format",
    "form",
    type=click.Choice(["list", "jsonl"]),
    default="list",
    show_default=True,
    help="jsonl prints the corrected reports as labelled data.",
)
def corrections(form: str) -> None:
    """Print the corrections of findings, with a flag on those that are not applied."""
    import orjson

    made = open_workspace().corrections
    if form == "jsonl":
        for row in made.export():
            click.echo(orjson.dumps(row))
        return
    for each in made.list():
        cells = (each[name] for name in ("number", "report", "time", "who", "action", "text", "was", "now", "flag"))
        click.echo("\t".join(" ".join(str(cell or "").split()) for cell in cells))
