"""`Workspace.exports`: what the workspace holds, for other programs. Ids and text are the real ones."""

import os
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, TYPE_CHECKING

from pyoxigraph import Quad, Store

from kg.errors import PathKGError
from kg.exports import FORMATS, TABLES, fhir, graphs, omop, rows
from kg.exports.tables import Columns, Rows, as_dataframe, write_csv, write_parquet, write_xlsx
from kg.workspace.projector import Projector
from kg.workspace.visits import Refused, visit

if TYPE_CHECKING:
    import networkx
    import pandas
    import rdflib

_Ids = Iterable[str] | None


class Exports:
    def __init__(self, projector: Projector) -> None:
        self._projector = projector
        self._reports = projector.reports

    def save(
        self,
        path: str | os.PathLike[str],
        format: str | None = None,
        *,
        table: str | None = None,
        reports: _Ids = None,
        ontology: bool = True,
    ) -> None:
        """Writes a file that only its owner can read, whole or not at all. Without `format`, its extension decides."""
        path = Path(path).expanduser()
        format = format or next((name for name, suffix in FORMATS.items() if suffix == path.suffix.lower()), None)
        if not format:
            raise PathKGError(f"{path.name} has no extension of a format; name one of {', '.join(FORMATS)}")
        if self._projector.snapshots.folder.parent.resolve() in path.resolve().parents:
            raise PathKGError("an export can't be saved in the workspace, where erase would leave it")
        if format == "omop" and path.suffix.lower() != ".zip" and not table:
            ids = self._chosen(reports)
            path.mkdir(mode=0o700, parents=True, exist_ok=True)
            for name in omop.TABLES:
                with _replacing(path / f"{name}.csv") as file:
                    write_csv(self._with_header(name, ids), file)
        else:
            with _replacing(path) as file:
                self.write(file, format, table=table, reports=reports, ontology=ontology)

    def write(
        self, file: IO[bytes], format: str, *, table: str | None = None, reports: _Ids = None, ontology: bool = True
    ) -> None:
        if format not in FORMATS:
            raise PathKGError(f"no format is called {format}; they are {', '.join(FORMATS)}")
        if table and format not in ("csv", "xlsx", "parquet"):
            raise PathKGError(f"{format} has no tables to choose from; csv, xlsx and parquet have")
        ids = self._chosen(reports)
        if format == "csv":
            write_csv(self._with_header(table or "fields", ids), file)
        elif format == "parquet":
            write_parquet(*self._table(table or "fields", ids), file)
        elif format == "xlsx":
            names = [table] if table else ["fields", *rows.TABLES]
            with tempfile.TemporaryDirectory() as scratch:
                write_xlsx({name: self._with_header(name, ids) for name in names}, file, scratch)
        elif format == "omop":
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                for name in omop.TABLES:
                    with archive.open(f"{name}.csv", "w", force_zip64=True) as member:
                        write_csv(self._with_header(name, ids), member)
        elif format in graphs.RDF_FORMATS:
            with self._quads(ids, ontology=ontology) as quads:
                graphs.write_rdf(quads, format, file)
        else:
            write = fhir.write_bundle if format == "fhir" else fhir.write_bundles
            write(self._entries(ids), self._projector.pipeline.vocabulary, file)

    def dataframe(self, table: str = "fields", *, reports: _Ids = None) -> pandas.DataFrame:
        return as_dataframe(*self._table(table, self._chosen(reports)))

    def rdflib(self, *, reports: _Ids = None, ontology: bool = True) -> rdflib.Dataset:
        """A named graph for each report; the default graph is their union."""
        with self._quads(self._chosen(reports), ontology=ontology) as quads:
            return graphs.as_rdflib(quads)

    def networkx(self, *, reports: _Ids = None, ontology: bool = False) -> networkx.MultiDiGraph[str]:
        with self._quads(self._chosen(reports), ontology=ontology) as quads:
            return graphs.as_networkx(quads)

    def _chosen(self, reports: _Ids) -> list[str]:
        if visit().masked:
            raise Refused("an export has real ids and text, and needs the role admin")
        known = self._reports.ids()
        ids = known if reports is None else list(dict.fromkeys([reports] if isinstance(reports, str) else reports))
        if unknown := set(ids).difference(known):
            raise PathKGError(f"no report has the id {min(unknown)}")
        visit().reports += ids
        return ids

    def _table(self, name: str, ids: list[str]) -> tuple[Columns, Rows]:
        if name == "fields":  # the archive has these without the case
            fields = dict(self._reports.fields())
            return rows.FIELD_COLUMNS, ((key, *rows.field_cells(fields[key])) for key in ids if key in fields)
        if name in rows.TABLES:
            columns, of_report = rows.TABLES[name]
            return columns, chain.from_iterable(map(of_report, self._entries(ids)))
        if name in omop.TABLES:
            columns, of_reports = omop.TABLES[name]
            return columns, of_reports(self._entries(ids, all_there=True))
        raise PathKGError(f"no table is called {name}; they are {', '.join(TABLES)}")

    def _with_header(self, name: str, ids: list[str]) -> Rows:
        columns, body = self._table(name, ids)
        return chain([columns], body)

    def _entries(self, ids: list[str], *, all_there: bool = False) -> Iterator[rows.Entry]:
        """With `all_there`, a report that goes meanwhile is an error, since tables would no longer match by number."""
        version = self._projector.version_of(self._projector.editions.current())
        for report_id in ids:
            if stored := self._reports.get(report_id):
                case = self._projector.case(stored)
                received = self._reports.received(report_id, stored.version)
                yield rows.Entry(stored.report, case, stored.version, received, version)
            elif all_there:
                raise PathKGError("a report was removed during the export; run it again")

    @contextmanager
    def _quads(self, ids: list[str], *, ontology: bool) -> Iterator[Iterator[Quad]]:
        with self._projector.snapshots.pinned() as snapshot:
            yield graphs.quads(Store.read_only(str(snapshot)), ids, ontology=ontology)


@contextmanager
def _replacing(path: Path) -> Iterator[IO[bytes]]:
    if path.exists() and not path.is_file():  # a pipe or a device must not be replaced
        with path.open("wb") as stream:
            yield stream
        return
    path = path.resolve()
    try:
        descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    except OSError as error:
        raise PathKGError(f"{path} can't be written: {error.strerror}") from error
    try:
        with open(descriptor, "wb") as file:
            yield file
        os.replace(draft, path)
    finally:
        Path(draft).unlink(missing_ok=True)
