"""`Workspace.queue`: the phrases that the vocabulary lacks, those that would add most first."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import batched, islice
from typing import Any, NamedTuple

import msgspec

from kg.archive import Database
from kg.archive.phrases import READER, Candidate, Phrases, Place, keyed
from kg.curation.candidates import INVASION
from kg.curation.effects import Snippet
from kg.curation.grouping import Group, grouped
from kg.curation.proposals import Proposer
from kg.errors import EditError, StaleEdit
from kg.knowledge.changes import Change, summary
from kg.knowledge.spelling import spelling_key
from kg.masking import MASK
from kg.model import Report
from kg.pipeline import Pipeline
from kg.workspace.batches import BATCH
from kg.workspace.editor import Applied, Editor
from kg.workspace.privacy import Privacy
from kg.workspace.projector import Projector
from kg.workspace.visits import author

_CONSIDERED = 5000  # phrases, beside those that were rejected
_EXAMPLES = 4
_VARIANTS = 6


class Usage(NamedTuple):
    report: str
    before: str
    quote: str
    after: str


class Item(NamedTuple):
    id: str
    phrase: str
    kind: str
    score: float  # its mentions, each weighed by how likely it is to be a finding
    reports: int
    variants: list[str]
    examples: list[Usage]
    sources: list[str]
    proposal: list[Change]

    def as_json(self) -> dict[str, Any]:
        shown = {"examples": [each._asdict() for each in self.examples], "summary": summary(self.proposal)}
        return self._asdict() | shown | {"proposal": msgspec.to_builtins(self.proposal)}


class Queue:
    """Examples are masked for everyone, and a phrase that is masked in any of its examples is left out."""

    def __init__(self, database: Database, projector: Projector, privacy: Privacy, editor: Editor) -> None:
        self._database, self._projector, self._privacy, self._editor = database, projector, privacy, editor
        self._phrases, self._reports = Phrases(database), projector.reports
        self._cached: tuple[object, dict[str, Group]] | None = None
        self._proposer: tuple[Pipeline, Proposer] | None = None

    def items(self, limit: int = 20, offset: int = 0, *, rejected: bool = False) -> list[Item]:
        masked = cache(self._masked)
        groups = self._groups(rejected)
        return list(
            islice(filter(None, (self._item(*each, masked) for each in groups.items())), offset, offset + limit)
        )

    def count(self) -> int:
        """Up to the few thousand that are considered at a time."""
        return len(self._groups(False))

    def get(self, item_id: str, *, rejected: bool = False) -> Item:
        if not (item := self._item(item_id, self._group(item_id, rejected), cache(self._masked))):
            raise StaleEdit("this phrase is no longer in the queue")
        return item

    def accept(
        self, item_id: str, who: str = "", changes: Sequence[Change] | None = None, *, base: int | None = None
    ) -> Applied:
        """Makes the proposed edit, or this one in its place."""
        return self._editor.apply(changes or self.get(item_id).proposal, who, "from the queue", base=base)

    def reject(self, item_id: str, who: str = "") -> None:
        self._phrases.reject(self._group(item_id, False).keys, author(who))

    def restore(self, item_id: str) -> None:
        """Takes a rejection back."""
        self._phrases.restore(self._group(item_id, True).keys)

    def offer(self, source: str, report: Report, candidates: Iterable[Candidate]) -> None:
        self.offer_many(source, [(report, candidates)])

    def offer_many(self, source: str, offers: Iterable[tuple[Report, Iterable[Candidate]]]) -> None:
        """Replaces a source's candidates in each report, unless the report has changed or gone since it was read."""
        if source == READER:
            raise EditError(f"the source {READER} is the pipeline's own")
        for batch in batched(offers, BATCH, strict=False):
            found = [(report, keyed(report.text, candidates)) for report, candidates in batch]
            with self._database.transaction():
                for report, phrases in found:
                    if self._reports.words.text(report.id) == report.text:
                        self._phrases.replace(report.id, source, phrases)
        self._cached = None

    def _group(self, item_id: str, rejected: bool) -> Group:
        groups = self._groups(rejected)
        # Another of its spellings may have become the commonest since the item was shown.
        others = (each for each in groups.values() if item_id in map(self._phrases.digest, each.keys))
        if not (group := groups.get(item_id) or next(others, None)):
            raise StaleEdit(
                "this phrase is not among the rejected" if rejected else "this phrase is no longer in the queue"
            )
        return group

    def _groups(self, rejected: bool) -> dict[str, Group]:
        edition, turned_down = self._projector.editions.current(), self._phrases.rejected()
        state = edition.revision, self._reports.words.last_written(), self._phrases.count()
        if not self._cached or self._cached[0] != state:
            pipeline = edition.pipeline
            heaviest = self._phrases.heaviest(_CONSIDERED + len(turned_down))
            groups = grouped((each for each in heaviest if not _is_known(each[0], pipeline)), pipeline.is_word)
            self._cached = state, {self._phrases.digest(group.key): group for group in groups}
        return {key: group for key, group in self._cached[1].items() if (key in turned_down) == rejected}

    def _item(self, item_id: str, group: Group, masked: Callable[[str], str]) -> Item | None:
        shown = {
            key: self._usages(key, _EXAMPLES if key == group.key else 1, masked) for key in list(group.keys)[:_VARIANTS]
        }
        if not shown[group.key]:
            return None
        places = [pair for pairs in shown.values() for pair in pairs]
        phrase, *variants = (_wording(pairs) for pairs in shown.values() if pairs)
        variants = list(
            {spelling_key(each): each for each in variants if spelling_key(each) != spelling_key(phrase)}.values()
        )
        kinds = Counter("feature" if place.kind == INVASION else place.kind for place, _ in places)
        kind = max(kinds, key=lambda each: (each != "phrase", kinds[each]))
        examples = [usage for _, usage in places]
        sources = sorted({place.source for place, _ in places})
        counts = round(group.weight, 3), self._phrases.count_reports(list(group.keys))
        return Item(item_id, phrase, kind, *counts, variants, examples, sources, self._propose(phrase, variants, kind))

    def _usages(self, key: str, most: int, masked: Callable[[str], str]) -> list[tuple[Place, Usage]]:
        places = self._phrases.places(key, most)
        found = [(each, Usage(each.report, *Snippet.of(masked(each.report), each.start, each.end))) for each in places]
        return [] if any(MASK in usage.quote or not usage.quote for _, usage in found) else found

    def _masked(self, report_id: str) -> str:
        return self._privacy.masked(stored.report) if (stored := self._reports.get(report_id)) else ""

    def _propose(self, phrase: str, variants: list[str], kind: str) -> list[Change]:
        pipeline = self._projector.pipeline
        if not self._proposer or self._proposer[0] is not pipeline:
            self._proposer = pipeline, Proposer(pipeline)
        return self._proposer[1].propose(phrase, variants, kind)


def _is_known(key: str, pipeline: Pipeline) -> bool:
    joined = spelling_key(key), key.replace(" ", "")  # a key's own key may differ from it
    lexicon = pipeline.knowledge.lexicon
    return any(each in pipeline.vocabulary.spellings or each in lexicon.cues for each in joined)


def _wording(usages: Iterable[tuple[Place, Usage]]) -> str:
    """As a label: without what the layout put between the words, and without capitals that only a heading gave it."""

    def plain(quote: str, kind: str) -> Iterator[str]:
        for word in quote.replace(". ", " ").replace("|", " ").split():
            is_symbol = not word.replace("-", "").isalpha() or (kind == "marker" and word.isupper()) or len(word) < 2
            yield word if is_symbol or (word.isupper() and len(word) < 5 and word == quote) else word.lower()

    forms = Counter(at.key if at.kind == INVASION else " ".join(plain(usage.quote, at.kind)) for at, usage in usages)
    return min(forms, key=lambda form: (len(form), -forms[form]))
