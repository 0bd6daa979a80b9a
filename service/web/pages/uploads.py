"""Uploads that are ingested in the background, one after another, while a page shows their progress."""

import secrets
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

from flask import current_app

from kg import Workspace
from kg.errors import PathKGError
from kg.parallel import describe_fault
from kg.readers import Layout, Source, count_reports
from kg.workspace import Summary
from kg.workspace.visits import Visit, visit

_KEPT = 20  # finished uploads


@dataclass
class Upload:
    total: int | None
    read: int = 0
    finished: bool = False
    summary: Summary | None = None
    error: str | None = None

    def run(self, workspace: Workspace, files: list[Source], layout: Layout, entry: Visit) -> None:
        def advance() -> None:
            self.read += 1

        try:
            try:
                self.summary = workspace.ingest(files, jobs=1, progress=advance, layout=layout)  # threads must not fork
                entry.reports = [outcome.id for outcome in self.summary.outcomes]
            finally:
                workspace.privacy.log(entry, "ok" if self.summary and not self.summary.failures else "failed")
        except Exception as error:
            self.error = str(error) if isinstance(error, PathKGError) else f"a fault in PathKG: {describe_fault(error)}"
        finally:
            self.finished = True


class Uploads:
    def __init__(self) -> None:
        self._known: dict[str, Upload] = {}
        self._worker = ThreadPoolExecutor(1)

    def start(self, workspace: Workspace, files: list[Source], layout: Layout) -> str:
        for old in [key for key, upload in list(self._known.items()) if upload.finished][:-_KEPT]:
            self._known.pop(old, None)
        key = secrets.token_urlsafe(12)
        self._known[key] = upload = Upload(count_reports(files))
        self._worker.submit(upload.run, workspace, files, layout, replace(visit(), action="ingest", reports=[]))
        return key

    def get(self, key: str) -> Upload | None:
        return self._known.get(key)


def uploads() -> Uploads:
    running: Uploads = current_app.extensions.setdefault("uploads", Uploads())
    return running
