"""Pathology reports in, an RDF knowledge graph out."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from kg.workspace import Workspace

__all__ = ["Workspace", "extract"]


def extract(text: str) -> dict[str, Any]:
    """The triples, findings, tumors and fields of one report. Nothing is stored."""
    import orjson

    from kg.output import as_json
    from kg.pipeline import default_pipeline
    from kg.readers import checked_text

    found = as_json(text, default_pipeline().read(checked_text(text)))
    plain: dict[str, Any] = orjson.loads(orjson.dumps(found))  # strings and lists for enums and tuples, as over HTTP
    return plain


def __getattr__(name: str) -> Any:
    # Workspace brings SQLite with it, which a program that only extracts should not wait for.
    if name == "Workspace":
        from kg.workspace import Workspace

        return Workspace
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
