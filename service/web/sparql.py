"""The SPARQL 1.1 Protocol, and the reading half of the Graph Store Protocol."""

from flask import Blueprint, Response, abort, request
from werkzeug.datastructures import MIMEAccept

from kg.archive import Access
from kg.graph.sparql import GRAPH_FORMATS, TABLE_FORMATS, Query
from service.web.access import audit, needs, workspace

routes = Blueprint("sparql", __name__)

_RDFLIB_DEFAULT = "urn:x-rdflib:default"  # what rdflib's Dataset sends when it means no particular graph
_ANYTHING = "{ ?s ?p ?o }"
_TABLES = {name: name for name in TABLE_FORMATS.values()} | {
    "application/json": TABLE_FORMATS["json"],
    "application/xml": TABLE_FORMATS["xml"],
}
_GRAPHS = {name: name for name in GRAPH_FORMATS.values()} | {
    "application/json": GRAPH_FORMATS["json"],
    "application/xml": GRAPH_FORMATS["xml"],
    "text/plain": GRAPH_FORMATS["ntriples"],
}


@routes.route("/sparql", methods=["GET", "POST"])
@needs(Access.READER, "query")
def query() -> Response:
    if "update" in request.values or request.mimetype == "application/sparql-update":
        abort(403, "SPARQL Update is refused; reports come and go through /api/reports")
    audit(text := _text())
    return _respond(Query(text, *_accepted(), _graphs("default-graph-uri"), _graphs("named-graph-uri")))


@routes.get("/graph")
@needs(Access.READER, "view graph")
def graph() -> Response:
    names = tuple(request.args.getlist("graph"))
    if len(names) != 1:
        abort(400, "name one graph, as ?graph=IRI")
    audit(names[0])
    if workspace().answer(Query(f"ASK {_ANYTHING}", TABLE_FORMATS["csv"], None, names)).body.strip() != b"true":
        abort(404, "no graph has this IRI")
    return _respond(Query(f"CONSTRUCT WHERE {_ANYTHING}", *_accepted(), names))


def _text() -> str:
    texts = request.values.getlist("query")
    if request.method == "POST" and request.mimetype == "application/sparql-query":
        try:
            texts.append(request.get_data().decode("utf-8-sig"))
        except UnicodeDecodeError:
            abort(400, "the query is not UTF-8")
    elif request.method == "POST" and request.mimetype != "application/x-www-form-urlencoded":
        abort(415, "POST a query as application/sparql-query or application/x-www-form-urlencoded")
    return texts[0] if len(texts) == 1 else abort(400, "send exactly one query")


def _graphs(parameter: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(iri for iri in request.values.getlist(parameter) if iri not in ("", _RDFLIB_DEFAULT)))


def _accepted() -> tuple[str | None, str | None]:
    """The best type for a table and the best for a graph: clients accept both at once, and the query's form decides."""
    bare = [(value.partition(";")[0], quality) for value, quality in request.accept_mimetypes]
    accept = MIMEAccept(bare or [("*/*", 1)])
    return _TABLES.get(accept.best_match(_TABLES, "")), _GRAPHS.get(accept.best_match(_GRAPHS, ""))


def _respond(query: Query) -> Response:
    found = workspace().answer(query)
    return Response(found.body, mimetype=found.media_type, headers={"Vary": "Accept"})
