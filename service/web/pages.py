"""Signing in by link, and a page that runs the shipped queries."""

from flask import Blueprint, abort, redirect, render_template, request, session, url_for
from werkzeug import Response

from kg.archive import token_digest
from kg.graph.library import shipped_queries
from kg.graph.sparql import TABLE_FORMATS, Query
from service.spreadsheet import csv_rows
from service.web.access import account_of, workspace

routes = Blueprint("pages", __name__)

_ROWS = 500


@routes.get("/signin")
def sign_in() -> Response:
    digest = token_digest(request.args.get("token", ""))
    account_of(digest)
    session["token"] = digest
    return redirect(url_for(".home"), 303)


@routes.get("/")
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
