"""Comparing the graph with the archive, quad by quad."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from pyoxigraph import NamedNode, RdfFormat, Store

from kg.archive import ARCHIVE, Database, WorkspaceError
from kg.graph.labels import label_graph, revisions
from kg.graph.names import ONTOLOGY_GRAPH, report_iri
from kg.graph.schema import ontology_quads, version_quad
from kg.workspace.projector import Projector

_REBUILD = "pathkg rebuild mends that"
_RESTORE = "restore a backup"


class Fault(NamedTuple):
    place: str  # a report's id, or a file of the workspace
    cause: str

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}"


def check(database: Database, projector: Projector, progress: Callable[[], None]) -> list[Fault]:
    try:
        if damage := database.faults():
            return [Fault(ARCHIVE, f"{cause}; {_RESTORE}") for cause in damage]
        faults = [
            Fault(key, f"its text is not the one that came in; {_RESTORE}") for key in projector.reports.altered()
        ]
        faults += (
            Fault(key, f"it is missing from the index of words; {_REBUILD}")
            for key in projector.reports.words.unindexed()
        )
        return faults + _graph_faults(projector, progress)
    except WorkspaceError as error:
        return [Fault(ARCHIVE, str(error))]
    except (OSError, RuntimeError) as error:
        return [Fault("graph", f"it can't be read ({error}); {_REBUILD}")]


def _graph_faults(projector: Projector, progress: Callable[[], None]) -> list[Fault]:
    snapshots, backlog = projector.snapshots, projector.backlog
    # No rebuild changes readings meanwhile, and what other writers change has a later ticket.
    with snapshots.upkeep():
        served = backlog.last_served()
        with snapshots.pinned() as snapshot:
            faults = list(_compare(snapshot, projector, served, progress))
        changed = backlog.after(served)
    return [fault for fault in faults if fault.place not in changed]


def _compare(snapshot: Path, projector: Projector, served: int, progress: Callable[[], None]) -> Iterator[Fault]:
    store = Store.read_only(str(snapshot))
    unclaimed = {graph.value for graph in store.named_graphs()} - {ONTOLOGY_GRAPH}
    for stored in filter(None, map(projector.reports.get, projector.reports.ids())):
        progress()
        unclaimed.discard(iri := report_iri(stored.id))
        if not (found := _quads(store, iri)):
            yield Fault(stored.id, f"it is missing from the graph; {_REBUILD}")
        elif case := stored.reading.case_for(projector.version):  # what a stale report should give is not known
            yield from _difference(stored.id, found, projector.projection.quads(stored.report, case), iri)
            if (own := projector.due(stored).corrections) and case != projector.reread(stored, own):
                yield Fault(stored.id, f"its findings don't show its corrections; {_REBUILD}")
        elif stored.reading.pipeline == projector.version:
            yield Fault(stored.id, f"its stored findings are damaged; {_REBUILD}")
    shown = revisions(store)
    unclaimed -= shown.keys()
    for label, quads in projector.labelling.expected():
        iri = label_graph(label.number)
        if shown.get(iri) == label.revision and not projector.backlog.after(served):  # else it has moved on since
            yield from _difference(iri, _quads(store, iri), quads, iri)
    for iri in sorted(unclaimed):
        yield Fault(unquote(iri.removeprefix(report_iri(""))), f"it is in the graph but not in the archive; {_REBUILD}")
    if not (found := _quads(store, ONTOLOGY_GRAPH)):
        yield Fault(ONTOLOGY_GRAPH, f"it is missing from the graph; {_REBUILD}")
    elif version_quad(version := projector.version_of(edition := projector.editions.current())) in store:
        expected = ontology_quads(edition.pipeline.knowledge, version)
        yield from _difference(ONTOLOGY_GRAPH, found, expected, ONTOLOGY_GRAPH)


def _difference(place: str, found: set[bytes], quads: bytes, graph: str) -> Iterator[Fault]:
    expected = set(quads.replace(f" <{graph}> .\n".encode(), b" .\n").splitlines())
    if respelled := expected - found:
        expected = expected - respelled | _as_stored(respelled)
    if graph == ONTOLOGY_GRAPH:
        found, expected = _named(found), _named(expected)
    if found != expected:
        lacks, extra = len(expected - found), len(found - expected)
        yield Fault(place, f"its quads differ ({lacks} missing, {extra} extra); {_REBUILD}")


def _quads(store: Store, graph: str) -> set[bytes]:
    return set((store.dump(format=RdfFormat.N_TRIPLES, from_graph=NamedNode(graph)) or b"").splitlines())


def _as_stored(triples: set[bytes]) -> set[bytes]:
    """A store gives numbers back in their shortest form, so the expected triples pass through one too."""
    store = Store()
    store.load(b"\n".join(triples), RdfFormat.N_TRIPLES, to_graph=NamedNode(ONTOLOGY_GRAPH), lenient=True)
    return _quads(store, ONTOLOGY_GRAPH)


def _named(lines: set[bytes]) -> set[bytes]:
    """Those without blank nodes, which get new names at each load."""
    return {line for line in lines if b"_:" not in line}
