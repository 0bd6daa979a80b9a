"""Answering one SPARQL query from a store."""

import re
import secrets
from typing import NamedTuple

from pyoxigraph import NamedNode, QueryResultsFormat, QueryTriples, RdfFormat, Store, serialize

from kg.errors import PathKGError
from kg.graph.names import PREFIXES

# By name, the preferred one first.
TABLE_FORMATS = {
    "json": "application/sparql-results+json",
    "xml": "application/sparql-results+xml",
    "csv": "text/csv",
    "tsv": "text/tab-separated-values",
}
GRAPH_FORMATS = {
    "turtle": "text/turtle",
    "xml": "application/rdf+xml",
    "ntriples": "application/n-triples",
    "json": "application/ld+json",
}
MAX_QUERY = 1_000_000  # characters

_PLACE = re.compile(r"error at (\d+):(\d+): (.*)")
_KEYWORDS = re.compile(r"expected (?:one of )?([A-Z_\d]+)(?:, [A-Z_\d]+)*")
_UPDATE = re.compile(r"(?im)(?:^|[>;])\s*(?:insert|delete|load|clear|drop|create|copy|move|add|with)\b")


class QueryError(PathKGError):
    """A query is not valid, or is of a kind that is refused."""


class FormatError(QueryError):
    """The result can't be written in the format that was asked for."""


class QueryStopped(QueryError):
    """A query ran past its time or its memory."""


class Query(NamedTuple):
    text: str
    table_type: str | None = TABLE_FORMATS["json"]  # the media type for SELECT and ASK
    graph_type: str | None = GRAPH_FORMATS["turtle"]  # for CONSTRUCT and DESCRIBE
    default_graphs: tuple[str, ...] = ()
    named_graphs: tuple[str, ...] = ()


class Answer(NamedTuple):
    media_type: str
    body: bytes


def answer(store: Store, query: Query) -> Answer:
    _vet(query.text)
    given = bool(query.default_graphs or query.named_graphs)
    result = store.query(
        query.text,
        prefixes=PREFIXES,
        # The union would override the query's own FROM.
        use_default_graph_as_union=not given and not _has_keyword(query.text, "from"),
        default_graph=list(map(_graph, query.default_graphs)) if given else None,
        named_graphs=list(map(_graph, query.named_graphs)) if given else None,
    )
    if isinstance(result, QueryTriples):
        if not query.graph_type:
            raise FormatError(f"the result is a graph, whose formats are {_listed(GRAPH_FORMATS)}")
        body = serialize(result, format=RdfFormat.from_media_type(query.graph_type), prefixes=PREFIXES)
        return Answer(query.graph_type, body or b"")
    if not query.table_type:
        raise FormatError(f"the result is a table, whose formats are {_listed(TABLE_FORMATS)}")
    return Answer(
        query.table_type, result.serialize(format=QueryResultsFormat.from_media_type(query.table_type)) or b""
    )


def _vet(text: str) -> None:
    """Raises unless the text is a valid query that stays inside the store."""
    if not (error := _syntax_error(_disguised(text, "service"))):
        return
    if not _syntax_error(re.sub(r"(?ai)service(?:\s*silent)?", "GRAPH", text)):
        raise QueryError("SERVICE is refused: queries can't reach the network")
    if _UPDATE.search(text):
        raise QueryError("not a valid query; SPARQL Update and LOAD are refused")
    raise QueryError(f"not a valid query: {error}")


def _has_keyword(valid: str, word: str) -> bool:
    return word in valid.lower() and _syntax_error(_disguised(valid, word)) is not None


def _disguised(text: str, word: str) -> str:
    """The query with other letters for the word, which leaves it valid unless the word is a keyword there.

    This lets the very parser that runs a query decide; a second parser could read it differently.
    """
    old = word[1:]  # the first letter may end an escape, such as %2f
    new = "".join(secrets.choice("ghjkqwxyz") for _ in old)
    swap = str.maketrans(old + old.upper(), new + new.upper())
    return re.sub(word, lambda found: found[0].translate(swap), text, flags=re.ASCII | re.IGNORECASE)


def _syntax_error(text: str) -> str | None:
    """Oxigraph parses only in order to run, so this must never be given the keyword SERVICE."""
    try:
        Store().query(text + " " * 20, prefixes=PREFIXES)  # room for any keyword, which _placed counts on
    except SyntaxError as error:
        return _placed(" ".join(str(error).split()), text)[:300]
    return None


def _placed(message: str, text: str) -> str:
    """Oxigraph blames the place at which the longest keyword that it tried would have ended, often a line too far."""
    if not (found := _PLACE.fullmatch(message)):
        return message
    place = sum(len(line) + 1 for line in text.split("\n")[: int(found[1]) - 1]) + int(found[2]) - 1
    cause = found[3]
    if keyword := _KEYWORDS.fullmatch(cause):
        place, cause = place - len(keyword[1]), "this can't stand here, or something is missing before it"
    lines = text[: max(0, place)].split("\n")
    return f"error at {len(lines)}:{len(lines[-1]) + 1}: {cause}"


def _graph(iri: str) -> NamedNode:
    try:
        return NamedNode(iri)
    except ValueError as error:
        raise QueryError(f"a graph's name is not an IRI: {error}") from None


def _listed(formats: dict[str, str]) -> str:
    return ", ".join(f"{name} ({media_type})" for name, media_type in formats.items())
