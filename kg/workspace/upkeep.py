"""Work on the whole store: rebuilding, clearing it of what was erased, and compacting.

Each makes its draft beside the other writers, and takes a turn only to add what they wrote meanwhile.
"""

import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from kg.archive import Chore, Database, WorkspaceError
from kg.readers import Failure
from kg.workspace.projector import Projector, writing_graph


class Upkeep:
    def __init__(self, database: Database, projector: Projector) -> None:
        self._database, self._projector = database, projector
        self._backlog, self._snapshots = projector.backlog, projector.snapshots
        self._compactor: threading.Thread | None = None
        self._starting = threading.Lock()

    def rebuild(self, jobs: int | None, progress: Callable[[], None]) -> list[Failure]:
        with writing_graph(), self._snapshots.upkeep() as place:
            return self._rebuild(place, jobs, progress)

    def do_chores(
        self, jobs: int | None = 1, progress: Callable[[], None] = lambda: None, *, wait: bool = True
    ) -> list[Failure]:
        """Without `wait`, raises BlockingIOError where another is at work on the whole store."""
        if not self._backlog.chores():
            return []
        with writing_graph(), self._snapshots.upkeep(wait=wait) as place:
            return self._rebuild(place, jobs, progress) if self._backlog.chores() else []

    def _rebuild(self, place: Path, jobs: int | None, progress: Callable[[], None]) -> list[Failure]:
        projector, backlog = self._projector, self._backlog
        if projector.reports.stale(projector.version):
            backlog.owe(Chore.REBUILD)  # their readings change before the graph does
        projector.reports.words.mend()
        chores, since = backlog.chores(), backlog.last_issued()
        with self._snapshots.draft(place, empty=True) as draft:
            failures = projector.load(draft, projector.reports.ids(), jobs, progress)
            with self._snapshots.turn():
                failures += projector.finish(draft, since)
        backlog.forget_served()
        if Chore.SCRUB in chores.values():
            self._snapshots.remove_superseded()
            self._database.scrub()
        backlog.mark_done(chores)
        return failures

    def compact_if_due(self) -> None:
        """Starts a compaction in the background, so that no write waits for it."""
        with self._starting, suppress(OSError):
            if not (self._compactor and self._compactor.is_alive()) and self._snapshots.needs_compaction():
                self._compactor = threading.Thread(target=self._compact, name="pathkg-compaction")
                self._compactor.start()

    def _compact(self) -> None:
        # If it fails, the store is as it was, and a later write tries again.
        with suppress(BlockingIOError, WorkspaceError), writing_graph(), self._snapshots.upkeep(wait=False) as place:
            since = self._backlog.last_served()
            with self._snapshots.draft(place) as draft:
                draft.store.optimize()
                with self._snapshots.turn():
                    self._projector.finish(draft, since)
            self._backlog.forget_served()

    def close(self) -> None:
        with self._starting:
            if self._compactor:
                self._compactor.join()
