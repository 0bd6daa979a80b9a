"""`models`, and the options that choose an engine and its model."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from kg.settings import ENGINES, Settings, read_settings
from service.cli.common import named_workspace, note, workspace_option

Chosen = dict[str, str]
_CHOSEN = "pathkg.settings"


def _remember(context: click.Context, option: click.Parameter, value: str | Path | None) -> None:
    if value == "":
        raise click.BadParameter("it is empty")
    if value is not None:
        chosen = str(value.expanduser().absolute()) if isinstance(value, Path) else value
        context.meta.setdefault(_CHOSEN, {})[option.name] = chosen


def _option[F: Callable[..., None]](
    flag: str, key: str, kind: click.ParamType[Any], metavar: str | None, what: str
) -> Callable[[F], F]:
    default = f"Default: the workspace's setting, or {getattr(Settings, key)}."
    return click.option(
        flag, key, type=kind, metavar=metavar, expose_value=False, callback=_remember, help=f"{what} {default}"
    )


def model_options[F: Callable[..., None]](command: F) -> F:
    folder = click.Path(file_okay=False, path_type=Path)
    command = _option("--models", "stanza_models", folder, "DIR", "The folder of Stanza's models.")(command)
    return _option("--package", "stanza_package", click.STRING, "NAME", "Stanza's English package.")(command)


def engine_options[F: Callable[..., None]](command: F) -> F:
    return _option("--engine", "engine", click.Choice(ENGINES), None, "What finds the triples.")(model_options(command))


def chosen_settings() -> tuple[Settings, Chosen]:
    """The settings of any named workspace with this command's options over them, and what those change."""
    stored = read_settings(folder.expanduser().absolute()) if (folder := named_workspace()) else Settings()
    given = click.get_current_context().meta.get(_CHOSEN, {})
    changes = {key: value for key, value in given.items() if value != getattr(stored, key)}
    return replace(stored, **changes), changes


@click.group()
def models() -> None:
    """Fetch the models of the stanza engine."""


@models.command()
@model_options
@workspace_option
def download() -> None:
    """Download a package of Stanza's. Nothing else in the engine uses the network."""
    from kg.triples.engines import model_of

    model = model_of(chosen_settings()[0])
    model.download(lambda: note(f"downloading {model.package}, which may take some minutes"))
    click.echo(f"{model.package} is in {model.folder}")
