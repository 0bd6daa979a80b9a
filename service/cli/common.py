"""Options and output that several commands share."""

import gc
import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from kg.readers import Failure

if TYPE_CHECKING:
    from kg.graph.pool import Limits
    from kg.workspace import Workspace

_WORKSPACE = "pathkg.workspace"
_UNLOGGED = ("status", "check", "serve")  # they show no report


def _remember(context: click.Context, _: click.Parameter, path: Path | None) -> None:
    if path:
        context.meta[_WORKSPACE] = path


# Kept in the context, so that it may stand before or after the command's name.
workspace_option = click.option(
    "--workspace",
    "-w",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    expose_value=False,
    callback=_remember,
    help="The workspace's folder. Default: $PATHKG_WORKSPACE.",
)
jobs_option = click.option("--jobs", "-j", type=click.IntRange(1, 512), help="Worker processes. Default: all cores.")
paths_argument = click.argument(
    "paths", nargs=-1, required=True, metavar="PATH...", type=click.Path(readable=False, path_type=Path)
)
timeout_option = click.option(
    "--timeout", type=click.FloatRange(0.01, 86400), default=30, show_default=True, help="Seconds that a query may run."
)
memory_option = click.option(
    "--memory", type=click.IntRange(512, 1 << 24), default=2048, show_default=True, help="MB that a query may use."
)


def given_workspace() -> Path | None:
    """The folder that `--workspace` names."""
    return click.get_current_context().meta.get(_WORKSPACE)


def named_workspace() -> Path | None:
    """By the option or the environment."""
    path = given_workspace() or os.environ.get("PATHKG_WORKSPACE")
    return Path(path) if path else None


def workspace_folder() -> Path:
    if not (path := named_workspace()):
        raise click.UsageError("name a workspace with --workspace DIR or PATHKG_WORKSPACE")
    return path


def open_workspace(*, create: bool = False, limits: Limits | None = None) -> Workspace:
    from kg.workspace import Workspace

    context = click.get_current_context()
    workspace = context.with_resource(Workspace(workspace_folder(), create=create, limits=limits))
    if context.command.name not in _UNLOGGED:
        context.with_resource(_logged(workspace, context))
    return workspace


@contextmanager
def _logged(workspace: Workspace, context: click.Context) -> Iterator[None]:
    """Makes the command an entry of the audit log, under the name of this machine's user."""
    from kg.archive import Access, WorkspaceError
    from kg.workspace.visits import Visit, author, current_visit

    action = context.command_path.removeprefix(context.find_root().command_path).strip()
    entry, outcome = Visit(author(), "command line", Access.ADMIN, action), "failed"
    before = current_visit.set(entry)
    try:
        yield
        outcome = "ok"
        if action.startswith(("account ", "token ")):
            entry.account = " ".join(context.params[name] for name in ("name", "role") if name in context.params)
    finally:
        current_visit.reset(before)
        try:
            workspace.privacy.log(entry, outcome)
        except WorkspaceError as error:  # the owner must still get at a workspace on a full disk
            note(f"the audit log lacks this command: {error}")


def collect_less() -> None:
    """For a command that takes in many reports: they make many objects, and hardly a cycle."""
    gc.set_threshold(100_000)


def note(message: str) -> None:
    click.echo(message, err=True)


def warn_if_stale(workspace: Workspace) -> None:
    if stale := workspace.status().stale:
        note(f"{stale:,} reports were read by another engine or version of PathKG; pathkg rebuild reads them again")


def exit_on(failures: Sequence[Failure]) -> None:
    for failure in failures:
        note(f"failed: {failure}")
    if failures:
        raise click.exceptions.Exit(1)


@contextmanager
def progress_bar(label: str, total: Callable[[], int | None], *, show: bool = True) -> Iterator[Callable[[], None]]:
    """A function to call after each report. The bar shows only on a terminal."""
    if not (show and sys.stderr.isatty()):
        yield lambda: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    # No thread of its own, because workers are forked while it shows.
    bar = Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    task, drawn = bar.add_task(label, total=total()), 0.0

    def advance() -> None:
        nonlocal drawn
        bar.advance(task)
        if time.monotonic() - drawn > 0.2:
            bar.refresh()
            drawn = time.monotonic()

    with bar:
        yield advance
