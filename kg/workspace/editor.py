"""`Workspace.editor`: previewing, applying and undoing edits of the vocabulary."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

import msgspec

from kg.archive import Database, Stored
from kg.archive.cohorts import SavedCohorts
from kg.archive.edits import Edit
from kg.curation.checks import clashes, overlapping, unfit_texts
from kg.curation.effects import CohortEffect, Example, cohort_effects, example
from kg.curation.hierarchy import browse
from kg.curation.reach import changed_entries, reports_reached
from kg.errors import EditError, StaleEdit
from kg.knowledge.changes import Change, as_changes, summary, tidied
from kg.knowledge.overlay import Problem
from kg.masking import MASK
from kg.parallel import each_report
from kg.pipeline import Pipeline
from kg.readers import Failure
from kg.workspace.editions import Edition
from kg.workspace.privacy import Privacy
from kg.workspace.projector import Due, Prepared, Projector, writing_graph
from kg.workspace.visits import author, visit

TRIED = 1000  # reports that are read before an edit; any others that it may change are read after it
_EXAMPLES = 5
_FORMAT = "pathkg-edits/1"
_ONTOLOGY = ""  # no report has this id, so its ticket brings only the ontology's graph up to date


class Preview(NamedTuple):
    revision: int  # pass it to `apply` as `base`
    summary: str
    ids: list[str]  # the reports that would change
    unread: int  # so many more may change, and were not tried
    examples: list[Example]
    cohorts: list[CohortEffect]

    @property
    def reports(self) -> int:
        return len(self.ids)

    def as_json(self) -> dict[str, Any]:
        examples = [each._asdict() for each in self.examples]
        cohorts = [each._asdict() for each in self.cohorts]
        return self._asdict() | {"reports": self.reports, "examples": examples, "cohorts": cohorts}


class Applied(NamedTuple):
    edit: Edit
    reports: int  # that were refreshed
    failures: list[Failure]

    def as_json(self) -> dict[str, Any]:
        return {"edit": self.edit.as_json(), "reports": self.reports, "failures": list(map(str, self.failures))}


@dataclass
class _Trial:
    """An edit, with the reports that it may change read under it."""

    before: Edition
    after: Pipeline
    written: int  # the last reading that was written when the trial began
    changed: list[tuple[Stored, Prepared]]
    unchanged: list[Prepared]
    unread: list[str]


class Editor:
    def __init__(self, database: Database, projector: Projector, privacy: Privacy) -> None:
        self._database, self._projector, self._privacy = database, projector, privacy
        self._editions, self._reports = projector.editions, projector.reports
        self._log, self._index = projector.editions.log, projector.reports.words
        self._previewed: _Trial | None = None  # its edit need not read the same reports again

    def revision(self) -> int:
        return self._log.revision()

    def browse(self, term: str | None = None) -> dict[str, Any]:
        """A concept and its narrower terms, or the roots, each with its number of reports."""
        edition = self._editions.current()
        return {"revision": edition.revision} | browse(self._database, edition.pipeline.vocabulary, term)

    def history(self) -> list[Edit]:
        """Every edit and undo, the newest first."""
        return self._log.after()[::-1]

    def conflicts(self) -> dict[int, list[str]]:
        """By edit, where it contradicts the shipped vocabulary, as it may after an upgrade."""
        edition = self._editions.current()
        pairs = zip(edition.edits, edition.pipeline.knowledge.problems, strict=True)
        return {edit.number: [each.message for each in problems] for edit, problems in pairs if problems}

    def problems(self, changes: Iterable[Change]) -> list[Problem]:
        """Why an edit would be refused."""
        return self._with(self._editions.current(), tidied(changes))[1]

    def preview(self, changes: Iterable[Change], *, base: int | None = None, jobs: int | None = 1) -> Preview:
        batch = tidied(changes)
        return self._preview(self._try_edit(batch, base, jobs), summary(batch))

    def apply(
        self,
        changes: Iterable[Change],
        who: str = "",
        note: str = "",
        *,
        base: int | None = None,
        jobs: int | None = 1,
    ) -> Applied:
        """Returns once cohorts and the graph show the edit. `base` is the revision that the editor last saw."""
        batch = tidied(changes)
        base = self.revision() if base is None else base
        return self._commit(
            lambda: self._try_edit(batch, base, jobs), batch, who, " ".join(note.split())[:200], None, jobs
        )

    def preview_undo(self, number: int, *, jobs: int | None = 1) -> Preview:
        edit = self._log.get(number)
        if edit.undoes:
            return self.preview(edit.changes, jobs=jobs)
        return self._preview(self._try(*self._undo(number), jobs), f"undo edit {number} ({edit})")

    def undo(self, number: int, who: str = "", *, jobs: int | None = 1) -> Applied:
        """Takes back any edit that no later one builds on. To undo an undo makes the edit again."""
        edit = self._log.get(number)
        if edit.undoes:
            return self.apply(edit.changes, who, edit.note, jobs=jobs)
        return self._commit(lambda: self._try(*self._undo(number), jobs), edit.changes, who, edit.note, number, jobs)

    def export(self) -> bytes:
        """The edits that stand, as JSON for another site. Authors are left out."""
        edits = [{"time": edit.time, "changes": edit.changes} for edit in self._editions.current().edits]
        return msgspec.json.format(msgspec.json.encode({"format": _FORMAT, "edits": edits})) + b"\n"

    def read_export(self, data: bytes) -> tuple[Change, ...]:
        """The changes in another site's file that were not made here yet."""
        try:
            file = msgspec.json.decode(data.removeprefix(b"\xef\xbb\xbf"), type=_File)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise EditError(f"not a file of PathKG's edits: {error}") from None
        if file.format != _FORMAT:
            raise EditError(f"not a file of PathKG's edits: its format is not {_FORMAT}")
        made = {change for edit in self._editions.current().edits for change in edit.changes}
        return tuple(change for edit in file.edits for change in as_changes(edit.changes) if change not in made)

    def _with(self, edition: Edition, batch: tuple[Change, ...]) -> tuple[Pipeline, list[Problem]]:
        if problems := unfit_texts(batch):
            return edition.pipeline, problems
        after = self._editions.pipeline([*(edit.changes for edit in edition.edits), batch])
        return after, sorted(
            [*after.knowledge.problems[-1], *clashes(batch, edition.pipeline.knowledge)], key=lambda each: each.change
        )

    def _edit(self, batch: tuple[Change, ...], base: int | None) -> tuple[Edition, Pipeline]:
        before = self._editions.current()
        for other in self._log.after(max(0, min(base, before.revision))) if base is not None else ():
            if overlapping(batch, other.changes, before.pipeline.vocabulary):
                raise StaleEdit(
                    f"{other.who} has just changed this too, in edit {other.number}: {other}. Look at it again"
                )
        after, problems = self._with(before, batch)
        if problems:
            raise EditError(*dict.fromkeys(each.message for each in problems))
        old, new = before.pipeline.knowledge, after.knowledge
        if old.vocabulary.concepts == new.vocabulary.concepts and not changed_entries(old, new):
            raise EditError("the vocabulary has all of this already")
        return before, after

    def _undo(self, number: int) -> tuple[Edition, Pipeline]:
        before = self._editions.current()
        if number not in (edit.number for edit in before.edits):
            raise StaleEdit(f"edit {number} has been undone already")
        others = [edit for edit in before.edits if edit.number != number]
        after, known = self._editions.pipeline([edit.changes for edit in others]), self.conflicts()
        for edit, problems in zip(others, after.knowledge.problems, strict=True):
            if new := [each.message for each in problems if each.message not in known.get(edit.number, ())]:
                raise EditError(f"edit {edit.number} ({edit}) builds on it; undo that first. Without it, {new[0]}")
        return before, after

    def _try(self, before: Edition, after: Pipeline, jobs: int | None) -> _Trial:
        with self._database.transaction():
            self._index.catch_up()
            written = self._index.last_written()
        kept, self._previewed = self._previewed, None
        if kept and kept.after is after and (kept.before.revision, kept.written) == (before.revision, written):
            return kept
        ids = sorted(self._reached(before.pipeline, after))
        trial = _Trial(before, after, written, [], [], ids[TRIED:])
        edition = Edition(before.revision + 1, (), after)
        dues = [self._projector.due(each, after) for each in filter(None, map(self._reports.get, ids[:TRIED]))]

        def read(due: Due) -> Prepared:
            return self._projector.read(due.stored.report, due.corrections, edition)

        # A concept that is retired and added again keeps its label, but may have another name in the graph.
        old, new = before.pipeline.vocabulary.concepts, after.vocabulary.concepts
        renamed = {label for label in old.keys() & new.keys() if old[label].name != new[label].name}
        for due, found in zip(dues, each_report(read, dues, after.jobs(jobs)), strict=True):
            if isinstance(found, Failure):
                trial.unread.append(due.id)
            elif found.reading[:4] == due.stored.reading[:4] and renamed.isdisjoint(found.reading.labels):
                trial.unchanged.append(found)
            else:
                trial.changed.append((due.stored, found))
        return trial

    def _reached(self, before: Pipeline, after: Pipeline) -> set[str]:
        old, new = before.knowledge, after.knowledge
        every = self._reports.ids()
        if len(changed_entries(old, new)) + len(changed_entries(new, old)) > len(every):
            return set(every)  # reading them all is quicker than looking for each spelling
        # A correction that was flagged for a retired concept left no trace in the reading.
        named = ((each.report, each.finding.concept or "") for each in self._projector.corrections.all())
        revived = {key for key, label in named if new.vocabulary.find(label) and not old.vocabulary.find(label)}
        return reports_reached(self._index, before, after) | revived

    def _preview(self, trial: _Trial, what: str) -> Preview:
        self._previewed = trial
        cohorts = cohort_effects(
            self._database,
            [each._replace(name=self._privacy.note(each.name)) for each in SavedCohorts(self._database).all()],
            trial.before.pipeline.vocabulary,
            trial.after.vocabulary,
            {stored.id: prepared.reading.results for stored, prepared in trial.changed},
        )
        ids = [stored.id for stored, _ in trial.changed if self._reports.has(stored.id)]
        return Preview(trial.before.revision, what, ids, len(trial.unread), self._examples(trial), cohorts)

    def _examples(self, trial: _Trial) -> list[Example]:
        vocabularies = trial.before.pipeline.vocabulary, trial.after.vocabulary
        changed = (pair for pair in trial.changed if self._reports.has(pair[0].id))  # not erased since the trial
        return [
            example(stored.id, self._privacy.text(stored.report), self._projector.case(stored), after, vocabularies)
            for stored, prepared in islice(changed, _EXAMPLES)
            if (after := prepared.reading.case_for(self._projector.version))
        ]

    def _try_edit(self, batch: tuple[Change, ...], base: int | None, jobs: int | None) -> _Trial:
        """A name that became a term would show in the graph, and its preview would say whose reports have it."""
        trial = self._try(*self._edit(batch, base), jobs)
        examples = self._examples(trial) if visit().masked else []
        if 2 * sum(MASK in each.quote for each in examples) > len(examples):
            raise EditError("these words are masked as an identifier in the reports; only an admin can make this edit")
        return trial

    def _commit(
        self,
        attempt: Callable[[], _Trial],
        changes: Sequence[Change],
        who: str,
        note: str,
        undoes: int | None,
        jobs: int | None,
    ) -> Applied:
        """The edit is tried beside other writers, and again if another edit has come in meanwhile."""
        projector = self._projector
        while True:
            trial = attempt()
            projector.remember(trial.before)
            with writing_graph(), projector.snapshots.announced():
                # During the turn no writer of the graph can meet a reading whose concepts it doesn't know yet.
                with projector.snapshots.turn(), self._database.transaction():
                    if self._log.revision() != trial.before.revision:
                        continue
                    edit = self._log.add(changes, author(who), note, undoes)
                    ready, later = self._write(trial)
                return Applied(edit, len(ready) + later, projector.catch_up(ready, jobs=jobs))

    def _write(self, trial: _Trial) -> tuple[dict[int, bytes], int]:
        """The quads for the tickets of the reports that were read, and how many are left to the graph's writer."""
        reports, backlog = self._reports, self._projector.backlog
        later = self._index.written_after(trial.written).union(trial.unread)
        ready = {}
        for _, prepared in trial.changed:
            if prepared.report.id not in later and reports.replace(prepared.report.id, prepared.reading):
                ready[backlog.queue(prepared.report.id)] = prepared.quads
        for prepared in trial.unchanged:
            if prepared.report.id not in later and reports.has(prepared.report.id):
                reports.note(prepared.report.id, prepared.reading)
        for report_id in later:
            reports.expire(report_id)
        backlog.queue(_ONTOLOGY)
        return ready, len(later)


class _Exported(msgspec.Struct):
    changes: list[Any]


class _File(msgspec.Struct):
    format: str
    edits: list[_Exported]
