"""A workspace's `settings.toml`. A new key is a field of `Settings` with its default, and a row in the docs."""

import os
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Literal, get_args

from kg.decoding import decode
from kg.errors import PathKGError
from kg.locks import locked, sync

SETTINGS = "settings.toml"
EngineName = Literal["grammar", "stanza"]
ENGINES: tuple[str, ...] = get_args(EngineName)


@dataclass(frozen=True)
class Settings:
    engine: EngineName = "grammar"
    stanza_package: str = "mimic"
    stanza_models: str = "~/.cache/pathkg/stanza"


def read_settings(workspace: Path) -> Settings:
    """The defaults, where there is no file. A relative folder is taken from the workspace."""
    file = workspace / SETTINGS
    if not file.is_file():
        return Settings()
    import tomllib

    import msgspec

    keys = [field.name for field in fields(Settings)]
    try:
        table = tomllib.loads(decode(file.read_bytes())[0])
        if unknown := [key for key in table if key not in keys]:
            raise ValueError(f"unknown key {unknown[0]!r}; the keys are {', '.join(keys)}")
        if table.get("engine", "grammar") not in ENGINES:
            raise ValueError(f"unknown engine {table['engine']!r}; choose from {', '.join(ENGINES)}")
        settings = msgspec.convert(table, Settings)
        if empty := [key for key, value in table.items() if value == ""]:
            raise ValueError(f"{empty[0]} is empty; leave it out for the default")
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise PathKGError(f"{file}: {error}") from error
    return replace(settings, stanza_models=str(workspace / os.path.expanduser(settings.stanza_models)))


def change_settings(workspace: Path, changes: dict[str, str]) -> None:
    """Keeps the file's other keys and its comments. Readers see the old file or the new."""
    import tomlkit

    file, draft = workspace / SETTINGS, workspace / f".{SETTINGS}.partial"
    with locked(workspace):
        document = tomlkit.parse(decode(file.read_bytes())[0] if file.exists() else "")
        document.update(changes)
        draft.touch(mode=0o600)
        draft.write_text(tomlkit.dumps(document), encoding="utf-8")
        sync(draft)
        draft.replace(file)
