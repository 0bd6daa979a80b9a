"""`Workspace`: the one way in for the command line, the service and Python callers."""

import io
import os
import time
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache, cached_property, partial
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, NamedTuple, Self

from kg.archive import (
    ARCHIVE,
    FORMAT,
    Accounts,
    Backlog,
    Database,
    Erased,
    Erasure,
    Reports,
    Sessions,
    Tokens,
    WorkspaceError,
)
from kg.archive.cohorts import SavedCohorts
from kg.archive.corrections import Corrections
from kg.archive.index import Index
from kg.cohorts.cohort import Cohort
from kg.cohorts.cohort import Source as CohortSource
from kg.cohorts.study import Studies, Study
from kg.errors import EngineError
from kg.graph.aliases import with_stable_names
from kg.graph.library import shipped_queries, with_parameters
from kg.graph.names import PREFIXES
from kg.graph.pool import Limits, QueryPool
from kg.graph.snapshots import Snapshots
from kg.graph.sparql import GRAPH_FORMATS, TABLE_FORMATS, Answer, Query
from kg.model import FIELDS, Case, Report
from kg.output import as_json
from kg.pipeline import Pipeline, default_pipeline
from kg.readers import Failure, Layout, ReportError, Source, as_report, read_reports
from kg.settings import Settings, read_settings
from kg.triples.engines import engine_of
from kg.workspace.backups import make_folder, read_backup, write_backup
from kg.workspace.check import Fault, check
from kg.workspace.editions import Editions
from kg.workspace.ingest import Outcome, Summary, ingest
from kg.workspace.privacy import KEY_COLUMNS, Privacy
from kg.workspace.projector import Projector
from kg.workspace.upkeep import Upkeep
from kg.workspace.visits import visit

if TYPE_CHECKING:
    from rdflib.query import Result

    from kg.workspace.corrector import Corrector
    from kg.workspace.editor import Editor
    from kg.workspace.exports import Exports
    from kg.workspace.labels import Labels
    from kg.workspace.ontologies import Ontologies
    from kg.workspace.queue import Queue
    from kg.workspace.recogniser import Recogniser

_Path = str | os.PathLike[str]
_RETRY = 10  # seconds between two tries to finish a write for the sake of a query


class Status(NamedTuple):
    reports: int
    patients: int
    versions: int  # of all reports, the current ones included
    pending: int  # changes that the graph doesn't show yet, and unfinished rebuilds and erasures
    stale: int  # reports that another version of the pipeline read
    extractor: str
    vocabulary: str
    format: int


class Workspace:
    """A folder with an archive of reports and their graph. Threads and processes may share one."""

    def __init__(
        self, path: _Path, *, create: bool = True, limits: Limits | None = None, pipeline: Pipeline | None = None
    ) -> None:
        self.path = Path(path).expanduser().absolute()
        self.settings = read_settings(self.path)
        self._snapshots = Snapshots(self.path / "graph")
        # An empty archive beside a graph has lost its reports, and is no new one.
        self._database = Database(_archive_file(self.path, create), create=not self._snapshots.newest())
        self._reports = Reports(self._database)
        self._backlog = Backlog(self._database)
        engine = None if self.settings.engine == Settings.engine else engine_of(self.settings)
        self._editions = Editions(self._database, pipeline, engine)
        self._next_recovery = 0.0
        self._pool = QueryPool(self._snapshots.folder, limits or Limits())
        self.tokens = Tokens(self._database)
        self.accounts, self.sessions = Accounts(self._database), Sessions(self._database)
        self.privacy = Privacy(self._database, lambda: pipeline or default_pipeline(), self._learned_names)
        weakref.finalize(self, self._pool.close)

    @property
    def pipeline(self) -> Pipeline:
        """With the practice's edits as they are now, whichever process made them."""
        return self._editions.current().pipeline

    @cached_property
    def editor(self) -> Editor:
        """Edits of the vocabulary, with their previews and their history."""
        from kg.workspace.editor import Editor

        return Editor(self._database, self._projector, self.privacy)

    @cached_property
    def queue(self) -> Queue:
        """The phrases that the vocabulary lacks, for a curator to accept or reject."""
        from kg.workspace.queue import Queue

        return Queue(self._database, self._projector, self.privacy, self.editor)

    @cached_property
    def corrections(self) -> Corrector:
        """Fixing, adding and rejecting the findings of single reports."""
        from kg.workspace.corrector import Corrector

        return Corrector(self._database, self._projector, self.privacy)

    @cached_property
    def ontologies(self) -> Ontologies:
        """Importing OBO, OWL and SKOS files, exporting OWL, and checking it."""
        from kg.workspace.ontologies import Ontologies

        return Ontologies(self.editor, lambda: self.pipeline)

    @cached_property
    def recogniser(self) -> Recogniser:
        """The entity recogniser that learns from marked sentences."""
        from kg.workspace.recogniser import Recogniser

        return Recogniser(self._database, lambda: self.pipeline, self.privacy, lambda: self.queue)

    def _learned_names(self, report_id: str, text: str) -> set[str]:
        return self.recogniser.names(report_id, text)

    @cached_property
    def labels(self) -> Labels:
        """Questions that are learned from a few reviewed reports, and answered for all."""
        from kg.workspace.labels import Labels

        return Labels(self._projector.labelling, self.privacy)

    @cached_property
    def _projector(self) -> Projector:
        key = self._database.secret("patients")
        return Projector(
            self._reports, self._backlog, self._snapshots, self._editions, Corrections(self._database), key
        )

    @cached_property
    def _upkeep(self) -> Upkeep:
        return Upkeep(self._database, self._projector)

    @property
    def exports(self) -> Exports:
        """Tables, RDF, FHIR and OMOP as files, and DataFrames and graphs for Python."""
        from kg.workspace.exports import Exports

        self.make_readable()
        return Exports(self._projector)

    def ingest(
        self,
        paths: _Path | Iterable[_Path | Source],
        *,
        jobs: int | None = None,
        progress: Callable[[], None] = lambda: None,
        layout: Layout | None = None,
    ) -> Summary:
        """Archives, extracts and projects the reports in files, folders and uploads. One that fails, fails alone."""
        files = [paths] if isinstance(paths, str | os.PathLike) else paths
        summary = ingest(read_reports(files, layout, distinct=True), self._reports, self._projector, jobs, progress)
        self.recover()
        self._upkeep.compact_if_due()
        return summary

    def add(self, record: Mapping[str, Any]) -> Outcome:
        """Ingests one report from its `id`, `text` and perhaps `patient` and `date`."""
        summary = ingest([as_report(dict(record))], self._reports, self._projector, 1, lambda: None)
        if not summary.outcomes:
            raise ReportError(summary.failures[0].cause)
        self._upkeep.compact_if_due()
        return summary.outcomes[0]

    def erase(
        self,
        *,
        report: str | None = None,
        patient: str | None = None,
        dry_run: bool = False,
        jobs: int | None = 1,
        progress: Callable[[], None] = lambda: None,
    ) -> Erased:
        """Removes a report, or all of a patient's, and returns once no file of the workspace holds a byte of them."""
        if (report is None) == (patient is None):
            raise WorkspaceError("name either a report or a patient to erase")
        if dry_run:
            return Erasure(self._database).extent(report, patient)
        erased = Erasure(self._database).erase(report, patient)
        visit().reports += erased.reports
        with suppress(WorkspaceError):  # hides them from queries at once; a damaged store is about to be replaced
            self._projector.catch_up()
        self._upkeep.do_chores(jobs, progress)
        self._pool.close()  # idle workers hold the old files open
        return erased

    def rebuild(self, *, jobs: int | None = None, progress: Callable[[], None] = lambda: None) -> list[Failure]:
        """Makes the graph afresh from the archive, and reads stale reports again."""
        return self._upkeep.rebuild(jobs, progress)

    def backup(self, file: _Path) -> None:
        """Writes all that the workspace holds to one file, while others go on reading and writing."""
        write_backup(self._database, self.path, Path(file))

    @classmethod
    def restore(cls, file: _Path, path: _Path, *, jobs: int | None = None) -> Self:
        """Makes a new workspace from a backup."""
        read_backup(Path(file), Path(path).expanduser().absolute())
        workspace = cls(path, create=False)
        workspace.rebuild(jobs=jobs)
        return workspace

    def check(self, *, progress: Callable[[], None] = lambda: None) -> list[Fault]:
        """What is damaged in the archive, and where the graph differs from it."""
        with suppress(WorkspaceError):  # whatever is in its way is found below
            self._projector.catch_up()
            self._upkeep.do_chores()
        return check(self._database, self._projector, progress)

    def report(self, report_id: str) -> dict[str, Any] | None:
        """The current version of a report, with its findings and its earlier versions."""
        if not (stored := self._reports.get(report_id)):
            return None
        case = self._projector.case(stored)
        versions = (each for each in self._reports.history(report_id) if each.version != stored.version)
        earlier = [self.privacy.record(report_id, each._asdict()) for each in versions]
        shown = self.privacy.record(report_id, stored.report._asdict())
        extractor, _, vocabulary = stored.reading.pipeline.partition("-")
        stale = stored.reading.pipeline != self._projector.version
        read_by = {"extractor": extractor, "vocabulary": vocabulary, "stale": stale, "stamp": stored.stamp}
        return shown | {"version": stored.version, "earlier": earlier} | read_by | as_json(shown["text"], case)

    def text(self, report_id: str) -> str | None:
        """A report's text. Here and in `report` it is masked for those whom the service serves, admins aside."""
        stored = self._reports.get(report_id)
        return self.privacy.text(stored.report) if stored else None

    def fields(self) -> Iterator[dict[str, str | int | float | None]]:
        """For each report, its id and the fields of its main tumor."""
        for report_id, fields in self._reports.fields():
            visit().reports.append(report_id)
            yield {"id": report_id, **{name: fields.get(name) for name in FIELDS}}

    def cohort(self, criteria: str, per: str = "tumor") -> Cohort:
        """The reports that match criteria such as `lymphoma and CD30+`, per tumor, report or patient."""
        self.make_readable()
        return Cohort(criteria, per, self._cohort_source)

    @cached_property
    def _index(self) -> Index:
        return Index(self._database)

    @property
    def _cohort_source(self) -> CohortSource:
        reports, projector, edition = self._reports, self._projector, self._editions.current()

        def read(report_id: str) -> tuple[Report, Case] | None:
            stored = reports.get(report_id)
            return stored and (stored.report, projector.case(stored))

        stale = partial(reports.stale, projector.version)
        version = projector.version_of(edition)
        return CohortSource(self._index, edition.pipeline.vocabulary, read, self.privacy.text, version, stale)

    @property
    def studies(self) -> Studies:
        """The saved cohorts."""
        return Studies(self._cohort_source, SavedCohorts(self._database))

    def warm_up(self) -> None:
        """Loads what a reader's first search would wait for: the vocabulary, the name lists and the index."""
        with suppress(WorkspaceError):
            self.privacy.masker.mask("")
            self.studies.facets()

    def export_study(self, study: Study, form: str, file: IO[bytes]) -> None:
        """Writes a cohort as `csv`, `xlsx` or `ttl`, with study codes in place of ids, or the `key` to those."""
        from kg.cohorts.exports import Export
        from kg.exports.tables import write_csv

        ids = [hit.id for hit in study.hits]
        if form == "key":
            write_csv([KEY_COLUMNS, *self.privacy.key(study.code_name, ids)], file)
            return
        visit().reports += ids
        codes = self.privacy.codes(study.code_name)
        Export(study, codes, cache(partial(self.privacy.note, codes=codes))).write(form, file)

    def query(self, sparql: str, /, **parameters: str) -> Result:
        """Runs SPARQL, or a shipped query by its name."""
        from rdflib import Graph
        from rdflib.query import Result

        text = self.query_text(sparql, parameters)
        found = self.answer(Query(text, TABLE_FORMATS["json"], GRAPH_FORMATS["ntriples"]))
        if found.media_type == TABLE_FORMATS["json"]:
            return Result.parse(io.BytesIO(found.body), format="json")
        result = Result("CONSTRUCT")
        result.graph = Graph().parse(data=found.body, format="nt")
        for prefix, namespace in PREFIXES.items():
            result.graph.bind(prefix, namespace)
        return result

    def query_text(self, sparql_or_name: str, parameters: Mapping[str, str]) -> str:
        shipped = shipped_queries().get(sparql_or_name) if "{" not in sparql_or_name else None
        text = shipped.text if shipped else sparql_or_name
        return with_parameters(text, parameters, lambda: self.pipeline.vocabulary)

    def answer(self, query: Query) -> Answer:
        """Runs SPARQL and gives the result as bytes."""
        self.make_readable()
        if self._editions.log.may_have_aliases():
            query = query._replace(text=with_stable_names(query.text, self.pipeline.vocabulary.aliases))
        return self._pool.run(query)

    def make_readable(self) -> None:
        """Like `recover`, but content with the last snapshot, which has all acknowledged reports, on a full disk."""
        if not self._snapshots.newest():
            self.recover()
        elif time.monotonic() >= self._next_recovery:
            try:
                self.recover()
            except WorkspaceError, EngineError:
                self._next_recovery = time.monotonic() + _RETRY

    def recover(self) -> None:
        """Finishes what a crash left, unless a writer is at work, which then does."""
        lost = not self._snapshots.newest()
        if lost or (self._backlog.pending() and not self._snapshots.has_writers()):
            with suppress(BlockingIOError):
                self._projector.catch_up(wait=lost)
        if self._backlog.chores():
            with suppress(BlockingIOError):
                self._upkeep.do_chores(wait=False)

    def status(self) -> Status:
        version = self._projector.version
        extractor, _, vocabulary = self._projector.version_of(self._editions.current()).partition("-")
        pending = len(self._backlog.pending()) + len(self._backlog.chores())
        return Status(*self._reports.counts(), pending, self._reports.stale(version), extractor, vocabulary, FORMAT)

    def close(self) -> None:
        if "_upkeep" in vars(self):
            self._upkeep.close()
        self._pool.close()
        self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _archive_file(folder: Path, create: bool) -> Path:
    file = folder / ARCHIVE
    try:
        if not file.exists():
            if not create:
                raise WorkspaceError(f"{folder} is no workspace yet; pathkg ingest makes one")
            if Snapshots(folder / "graph").newest() and not file.exists():
                raise WorkspaceError(f"{folder} has lost its {ARCHIVE}; pathkg restore brings it back from a backup")
            make_folder(folder)
            file.touch(mode=0o600)
    except OSError as error:
        raise WorkspaceError(f"{folder} can't be a workspace: {error.strerror}") from error
    return file
