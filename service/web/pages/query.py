"""The SPARQL editor."""

import re
from typing import Any, NamedTuple
from urllib.parse import unquote

import orjson
from flask import Blueprint, Response, abort, render_template, request, url_for

from kg.archive import Access
from kg.graph.library import shipped_queries
from kg.graph.names import PREFIXES, report_iri
from kg.graph.sparql import TABLE_FORMATS, Query, QueryError
from service.spreadsheet import as_csv, csv_rows
from service.web.access import audit, needs, workspace

routes = Blueprint("query", __name__)

_ROWS, _CHARACTERS = 1000, 200_000
_PLACE = re.compile(r"error at (\d+):(\d+)")
_REPORT = report_iri("")


class _Cell(NamedTuple):
    text: str
    link: str | None = None


@routes.route("/query", methods=["GET", "POST"])
@needs(Access.READER, "query", menu="SPARQL")
def page() -> tuple[str, int]:
    shipped, text = shipped_queries(), request.values.get("query", "").replace("\r\n", "\n")
    name = request.args.get("name") or (None if text else "lymphomas")
    if name:
        text = (shipped.get(name) or abort(404, "no query has this name")).text
    editor = {"shipped": shipped, "name": name, "text": text}
    audit(text)
    try:
        found = workspace().answer(Query(text))
    except QueryError as error:
        place = _PLACE.search(str(error))
        return render_template(
            "query.html", **editor, error=error, place=place and tuple(map(int, place.groups()))
        ), 400
    if found.media_type != TABLE_FORMATS["json"]:
        return render_template("query.html", **editor, graph=found.body.decode(), most=_CHARACTERS), 200
    result = orjson.loads(found.body)
    if "boolean" in result:
        return render_template(
            "query.html", **editor, names=["answer"], rows=[[_Cell(str(result["boolean"]).lower())]], total=1
        ), 200
    names, solutions = result["head"]["vars"], result["results"]["bindings"]
    rows = [[_cell(name, solution.get(name)) for name in names] for solution in solutions[:_ROWS]]
    return render_template("query.html", **editor, names=names, rows=rows, total=len(solutions)), 200


@routes.post("/query/results.csv")
@needs(Access.READER, "export query")
def download() -> Response:
    audit(text := request.form.get("query", ""))
    rows = csv_rows(workspace().answer(Query(text, TABLE_FORMATS["csv"], None)).body)
    headers = {"Content-Disposition": "attachment; filename=results.csv"}
    return Response(as_csv(rows), mimetype="text/csv", headers=headers)


def _cell(variable: str, term: dict[str, Any] | None) -> _Cell:
    """A report, any of its nodes, and a literal under `?id` link to the report's page."""
    if term is None:
        return _Cell("")
    value = str(term["value"])
    if term["type"] != "uri":
        return _Cell(value, url_for("report.page", id=value) if variable == "id" else None)
    if value.startswith(_REPORT):
        key, _, node = value.removeprefix(_REPORT).partition("#")
        finding = f"f{node}" if node.isdecimal() else None
        return _Cell(unquote(key) + f" #{node}" * bool(node), url_for("report.page", id=unquote(key), _anchor=finding))
    return _Cell(
        next((value.replace(iri, f"{name}:", 1) for name, iri in PREFIXES.items() if value.startswith(iri)), value)
    )
