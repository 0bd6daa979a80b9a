"""The choice of an engine."""

from pathlib import Path
from typing import TYPE_CHECKING

from kg.errors import PathKGError
from kg.settings import ENGINES, Settings
from kg.triples.clause import Engine
from kg.triples.grammar import Grammar

if TYPE_CHECKING:
    from kg.triples.stanza_model import StanzaModel


def engine_of(settings: Settings) -> Engine:
    """Loads no model, so that a workspace can be queried on a machine without one."""
    if settings.engine == "grammar":
        return Grammar()
    if settings.engine == "stanza":
        from kg.triples.stanza_engine import StanzaEngine

        return StanzaEngine(model_of(settings))
    raise PathKGError(f"unknown engine {settings.engine!r}; choose from {', '.join(ENGINES)}")


def model_of(settings: Settings) -> StanzaModel:
    from kg.triples.stanza_model import StanzaModel

    return StanzaModel(Path(settings.stanza_models).expanduser(), settings.stanza_package)
