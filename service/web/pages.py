"""A page that runs the shipped queries."""

from flask import Blueprint, abort, render_template, request

from kg.archive import Access
from kg.graph.library import shipped_queries
from kg.graph.sparql import TABLE_FORMATS, Query
from service.spreadsheet import csv_rows
from service.web.access import needs, workspace

routes = Blueprint("pages", __name__)

_ROWS = 500


@routes.get("/")
@needs(Access.READER, "query", menu="Queries")
def home() -> str:
    queries = shipped_queries()
    name = request.args.get("query", "lymphomas")
    chosen = queries.get(name) or abort(404, "no query has this name")
    found = workspace().answer(Query(chosen.text, TABLE_FORMATS["csv"]))
    return render_template(
        "home.html",
        status=workspace().status(),
        queries=queries,
        name=name,
        rows=csv_rows(found.body) if found.media_type == TABLE_FORMATS["csv"] else None,
        graph=found.body.decode(),
        most=_ROWS,
    )
