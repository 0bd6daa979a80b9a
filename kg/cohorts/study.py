"""A cohort under review: its hits, as they are now or were when it was frozen, and what was decided about each."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from functools import cached_property

from kg.archive.cohorts import CohortError, Decision, Freezing, FrozenHit, Saved, SavedCohorts
from kg.archive.index import Summary
from kg.cohorts.cases import Row, rows_of
from kg.cohorts.cohort import Cohort, Source
from kg.cohorts.criteria import CriteriaError, Per
from kg.cohorts.evidence import Evidence
from kg.cohorts.parser import parse
from kg.cohorts.search import Hit, count_patients, search


class Study:
    """Its members are the hits that nobody has excluded. One that isn't saved has the number 0."""

    def __init__(self, saved: Saved, source: Source, store: SavedCohorts) -> None:
        self.saved, self._source, self._store = saved, source, store
        self.aliases = source.vocabulary.aliases
        self.decisions: dict[str, Decision] = store.decisions(saved.number)
        self.live = None if saved.frozen else Cohort(saved.criteria, saved.per, source)
        if self.live is not None:
            self.hits, self.words, self.sparql = self.live.hits, self.live.words, self.live.sparql
            self._patients = self.live.patient_of
        elif saved.frozen:
            rows = store.frozen_hits(saved.number)
            self.hits = [Hit(key, tumors, unsure) for key, _, tumors, unsure in rows]
            self.words, self.sparql = saved.frozen.words, saved.frozen.sparql
            self._patients = {key: patient for key, patient, *_ in rows if patient}

    def state(self, hit: Hit) -> str:
        decision = self.decisions.get(hit.id)
        return "unreviewed" if not decision else "included" if decision.included else "excluded"

    @cached_property
    def members(self) -> list[Hit]:
        return [hit for hit in self.hits if self.state(hit) != "excluded"]

    def counts(self) -> dict[str, int]:
        states = list(map(self.state, self.hits))
        return {
            "reports": len(self.members),
            "patients": count_patients((hit.id for hit in self.members), self._patients),
            "hits": len(self.hits),
            **{state: states.count(state) for state in ("unreviewed", "included", "excluded")},
            "unsure": sum(hit.unsure for hit in self.hits),
            "erased": self.saved.frozen.hits - len(self.hits) if self.saved.frozen else 0,
        }

    @property
    def code_name(self) -> str:
        """Each cohort has study codes of its own."""
        saved = self.saved
        return f"cohort {saved.number} {saved.created}" if saved.number else f"search {saved.per} {self.sparql}"

    def citation(self) -> str | None:
        if not (frozen := self.saved.frozen):
            return None
        counts = self.counts()
        erased = f", {counts['erased']:,} erased since" if counts["erased"] else ""
        return (
            f"PathKG cohort {self.saved.number}, frozen on {frozen.time[:10]}. Criteria, per {self.saved.per}: "
            f"{self.saved.criteria}. Reports: {counts['reports']:,} ({counts['excluded']:,} more excluded on review"
            f"{erased}). Patients: {counts['patients']:,}. "
            f"Vocabulary {frozen.vocabulary}, extractor {frozen.extractor}."
        )

    def summaries(self, hits: Sequence[Hit]) -> Iterator[Summary]:
        ids = [hit.id for hit in hits]
        if self.saved.frozen:
            return iter(self._store.frozen_summaries(self.saved.number, ids))
        return self._source.index.summaries(ids)

    def rows(self, hits: Sequence[Hit] | None = None) -> Iterator[Row]:
        """One for each matching tumor of the members, or of these hits."""
        hits = self.members if hits is None else hits
        return rows_of(hits, self.summaries(hits))

    def evidence(self, hit: Hit) -> list[Evidence]:
        """From the report as it is now, also for a frozen cohort."""
        try:
            criteria = self.live.tree if self.live is not None else parse(self.saved.criteria, self._source.vocabulary)
        except CriteriaError:
            return []
        return self._source.evidence(criteria, Per(self.saved.per), hit)

    def changed(self, hits: Sequence[Hit]) -> set[str]:
        """Those with a newer version than the one that was frozen, or else decided on."""
        if self.saved.frozen:
            then = {summary.id: summary.version for summary in self.summaries(hits)}
        else:
            then = {hit.id: self.decisions[hit.id].version for hit in hits if hit.id in self.decisions}
        return {now.id for now in self._source.index.summaries(list(then)) if now.version != then[now.id]}

    def decide(self, report_id: str, included: bool | None, reason: str = "", who: str = "") -> None:
        if all(hit.id != report_id for hit in self.hits):
            raise CohortError("this report is no hit of the cohort")
        self._store.decide(self.saved.number, report_id, included, reason, who)
        self.decisions = self._store.decisions(self.saved.number)
        vars(self).pop("members", None)


class Studies:
    """The saved cohorts of a workspace, and what pages need beside them."""

    def __init__(self, source: Source, store: SavedCohorts) -> None:
        self._source, self._store = source, store
        self.all, self.saved, self.delete = store.all, store.get, store.delete

    def get(self, number: int) -> Study:
        return Study(self._store.get(number), self._source, self._store)

    def unsaved(self, criteria: str, per: str = "tumor") -> Study:
        return Study(Saved(0, "", " ".join(criteria.split()), per, "", "", None), self._source, self._store)

    def save(self, name: str, criteria: str, per: str = "tumor", who: str = "") -> Study:
        found = Cohort(criteria, per, self._source)
        return self.get(self._store.add(name, found.criteria, found.per, who).number)

    def revise(self, number: int, criteria: str, per: str = "tumor") -> None:
        """Decisions stay, also those on reports that no longer match."""
        found = Cohort(criteria, per, self._source)
        self._store.revise(number, found.criteria, found.per)

    def copy(self, number: int, name: str, who: str = "") -> int:
        """A live cohort with the same criteria and decisions."""
        old = self._store.get(number)
        return self._store.add(name, old.criteria, old.per, who, number).number

    def freeze(self, number: int, who: str = "", *, expected: int | None = None) -> Study:
        """Keeps the hits and their results as they are. `expected` is the number of hits that the user has seen."""
        study = self.get(number)
        if self._source.stale():
            raise CohortError("some reports were read with another vocabulary; run pathkg rebuild before freezing")
        if expected not in (None, len(study.hits)):
            raise CohortError(f"the cohort now has {len(study.hits):,} hits, not {expected:,}; look at it again")
        extractor, _, vocabulary = self._source.version.partition("-")
        now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        freezing = Freezing(now, who, extractor, vocabulary, study.words, study.sparql, len(study.hits))
        self._store.freeze(study.saved, freezing, self._as_they_are(study))
        return self.get(number)

    def _as_they_are(self, study: Study) -> Iterator[FrozenHit]:
        if Cohort(study.saved.criteria, study.saved.per, self._source).hits != study.hits:
            raise CohortError("the cohort's reports have just changed; look at it again")
        for hit, summary in zip(study.hits, study.summaries(study.hits), strict=True):
            entries = [entry for entry in summary.entries if entry.tumor in (hit.tumors or (0,))]
            yield FrozenHit(hit.tumors, hit.unsure, summary._replace(entries=entries))

    def facets(self) -> dict[str, list[tuple[str, str, int]]]:
        """Of the whole workspace."""
        return search(self._source.index, None).facets()

    def timeline(self, report_id: str) -> list[Row]:
        """The main tumor of each report of this report's patient, by date."""
        summaries = self._source.index.summaries(self._source.index.of_the_same_patient(report_id))
        return [Row.of(summary, summary.entries[0]) for summary in summaries if summary.entries]
