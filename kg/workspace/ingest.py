"""Taking reports in: extraction in worker processes, with archiving and loading going on beside it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from kg.archive import Change, Reports
from kg.model import Report
from kg.parallel import each_report
from kg.readers import Failure
from kg.workspace.batches import write_in_batches
from kg.workspace.projector import Prepared, Projector, writing_graph


class Outcome(NamedTuple):
    id: str
    change: Change
    version: int


@dataclass
class Summary:
    """What one run did with each report."""

    outcomes: list[Outcome] = field(default_factory=list, repr=False)
    failures: list[Failure] = field(default_factory=list)

    def ids(self, change: Change | str) -> list[str]:
        return [outcome.id for outcome in self.outcomes if outcome.change == Change(change)]

    def __str__(self) -> str:
        shown = (change for change in Change if change not in (Change.OUTDATED, Change.WITHDRAWN) or self.ids(change))
        return ", ".join([*(f"{len(self.ids(change))} {change}" for change in shown), f"{len(self.failures)} failed"])


def ingest(
    items: Iterable[Report | Failure],
    reports: Reports,
    projector: Projector,
    jobs: int | None,
    progress: Callable[[], None],
) -> Summary:
    """Returns once every report that didn't fail can be queried."""
    summary = Summary()

    def changed() -> Iterator[Report | Failure]:
        for item in items:
            if isinstance(item, Report) and (version := reports.unchanged_version(item)):
                summary.outcomes.append(Outcome(item.id, Change.UNCHANGED, version))
                progress()
            else:
                yield item

    def write(batch: list[Prepared]) -> None:
        with writing_graph(), projector.snapshots.announced():
            saved = list(zip(batch, reports.save((each.report, each.reading) for each in batch), strict=True))
            summary.failures.extend(projector.catch_up({how.ticket: each.quads for each, how in saved if how.ticket}))
        summary.outcomes.extend([Outcome(each.report.id, how.change, how.version) for each, how in saved])

    jobs = projector.editions.current().pipeline.jobs(jobs)  # before workers are forked with it
    # Even an empty batch is written: an unchanged report may still be on another writer's way to the graph.
    unread = write_in_batches(each_report(projector.prepare, changed(), jobs), write, progress)
    return Summary(summary.outcomes, unread + summary.failures)
