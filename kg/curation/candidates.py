"""The stretches of a report that the vocabulary might learn, each with how likely it is to be a term.

Most phrases that the vocabulary lacks leave no unmatched finding: an unknown organ is passed over, and an unknown
subtype is read as its head. So every short noun phrase is weighed, by a model that benchmarks/train_queue.py makes.
"""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import repeat
from weakref import WeakKeyDictionary

from kg.archive.phrases import Candidate
from kg.knowledge import tags as T
from kg.knowledge.lexicon import Entry
from kg.knowledge.models import LinearModel, read_model
from kg.model import Case, Kind, Section, Span
from kg.pipeline import Pipeline
from kg.text import tokens as G
from kg.text.passage import Passage
from kg.text.sections import Placed

_UNKNOWN = T.WORD + T.CODE + T.QUALIFIER
_RUN = T.pattern("""
    [WORD CODE QUALIFIER OBSERVATION MARKER SITE NODE PROCEDURE PIECE EDGE SIDE ORIGIN GRADED TOTAL DISTANCE PLAIN
     CARRIER SIGNAL OF NUMBER]+
""")
_BREAK = re.compile(f"[^{G.GLUED}{G.HYPHEN}{G.SPACE}{G.WRAP}{G.FALSE_STOP}]")
_ENDS = _UNKNOWN + T.OBSERVATION + T.MARKER + T.SITE + T.NODE + T.PROCEDURE + T.PIECE + T.CARRIER + T.SIGNAL
_INNER = T.OF + T.NUMBER  # floor of mouth, level 7 node
_LONGEST = 4  # items
_LEAST = -5.0  # log-odds
_NAMED = T.DIAGNOSIS + T.FEATURE + T.CELL
_AS_NEW = -4.0
_HOPELESS = -6.0  # what a last word adds to them, where no first word makes up for it
_UNMATCHED = (Kind.DIAGNOSIS, Kind.FEATURE, Kind.MARKER, Kind.PHRASE)
_AS_UNMATCHED = 0.1  # what an unmatched finding or an unknown verb weighs by being one
_AS_INVASION = 0.5

INVASION = "invasion"  # the kind of a candidate whose wording comes from the vocabulary, not from the text
Stretch = tuple[int, int, Section | None]


def candidates(passage: Passage, sentences: Sequence[Placed], case: Case, pipeline: Pipeline) -> Iterator[Candidate]:
    yield from _scout(pipeline).weigh(passage, sentences)
    for finding in case.findings:
        if not finding.concept and finding.kind in _UNMATCHED and not finding.correction:
            yield Candidate(finding.start, finding.end, finding.kind.value, _AS_UNMATCHED)
        elif finding.concept == "invasion" and finding.site:  # "invades the fat" has no concept of its own
            yield Candidate(finding.start, finding.end, INVASION, _AS_INVASION, f"{finding.site} invasion")
    at = -1
    while (at := passage.tags.find(T.SHOWS, at + 1)) >= 0:
        if passage.entries[at].value == "states" and len(passage.entries[at].words[0]) > 3:
            yield Candidate(*passage.span(at, at + 1), "relation", _AS_UNMATCHED)


def labels_in(case: Case) -> set[str]:
    """Every concept that a case names, in whatever role."""
    labels = {label for each in case.findings for label in (each.concept, each.site, each.method)}
    labels.update(each.subject.concept for each in case.findings if each.subject)
    labels.update(label for each in case.specimens for label in (each.site, each.procedure))
    labels.update(label for each in case.tumors for label in (each.concept, each.site))
    return {label for label in labels if label}


def runs(passage: Passage, sentences: Iterable[Placed]) -> Iterator[Stretch]:
    """Words in a row that may hold a noun phrase, outside gross descriptions and legends."""
    tags, gaps = passage.tags, passage.gaps
    for start, end, section, _ in sentences:
        if section is not Section.GROSS and T.LEGEND not in tags[start:end]:
            for found in _RUN.finditer(tags, start, end):
                first, stop = found.span()
                if stop - first > 1:
                    while cut := _BREAK.search(gaps, first + 1, stop):
                        yield first, cut.start(), section
                        first = cut.start()
                if stop - first > 1 or tags[first] in _UNKNOWN:
                    yield first, stop, section


def spans(tags: str, first: int, stop: int) -> Iterator[tuple[int, list[int]]]:
    """Each item that may end a phrase, with those that may begin it. One known word is no candidate."""
    for last in range(first, stop):
        if tags[last] in _ENDS:
            reach = range(max(first, last + 1 - _LONGEST), last + (tags[last] in _UNKNOWN))
            if firsts := [at for at in reach if tags[at] not in _INNER]:
                yield last, firsts


class Scout:
    """A phrase's weight adds up from its two edges and its shape, so each of those is worked out once."""

    def __init__(self, pipeline: Pipeline) -> None:
        self._is_word, self._term_words = pipeline.is_word, pipeline.knowledge.lexicon.words
        self._opening = lru_cache(1 << 16)(lambda *edge: self._weight(self._edge("first", *edge)))
        self._closing = lru_cache(1 << 16)(lambda *edge: self._weight(self._edge("last", *edge)))
        self._kind = lru_cache(1 << 14)(lambda *edge: _kinds()(self._edge("last", *edge), Span(0, 0)))
        self._shaped = lru_cache(1 << 14)(lambda *shape: self._weight(_shape(*shape)))

    def weigh(self, passage: Passage, sentences: Sequence[Placed]) -> Iterator[Candidate]:
        tags, gaps, entries = passage.tags, passage.gaps, passage.entries
        for start, end, section in runs(passage, sentences):
            for last, firsts in spans(tags, start, end):
                edge = entries[last], entries[last + 1], gaps[last + 1]
                if (closing := self._closing(*edge)) < _HOPELESS:
                    continue
                for first in firsts:
                    opening = self._opening(entries[first], entries[first - 1], gaps[first])
                    score = opening + closing + self._shaped(tags[first : last + 1], section)
                    # The model has seen few new words but OCR's noise, and so makes too little of one before a term.
                    if first == last - 1 and tags[last] in _NAMED and entries[first].words[0] not in self._term_words:
                        score = max(score, _AS_NEW) if tags[first] in _UNKNOWN else score
                    if score > _LEAST:
                        # The root of its probability: a frequent phrase is worth a look even where that is low.
                        weight = (1 + math.exp(-score)) ** -0.5
                        yield Candidate(passage.starts[first], passage.ends[last], self._kind(*edge), weight)

    def features(self, passage: Passage, first: int, last: int, section: Section | None) -> list[str]:
        gaps, entries = passage.gaps, passage.entries
        return [
            *self._edge("first", entries[first], entries[first - 1], gaps[first]),
            *self._edge("last", entries[last], entries[last + 1], gaps[last + 1]),
            *_shape(passage.tags[first : last + 1], section),
        ]

    def _edge(self, side: str, own: Entry, beside: Entry, gap: str) -> list[str]:
        tag, word, other = T.NAMES[own.tag], own.words[-1], T.NAMES[beside.tag]
        if _BREAK.match(gap) and beside.tag not in T.COLON + T.COMMA:
            other = "break"
        features = [f"{side} {tag}", f"{side} {tag} is {word}", f"{side} by {other}", f"{side} {tag} by {other}"]
        features += [f"{side} by word {beside.words[-1]}"] * (other != "break") + [f"{side} cut"] * (
            gap in G.GLUED + G.HYPHEN
        )
        if own.tag in _UNKNOWN:
            familiar = "term's" if word in self._term_words else "English" if self._is_word(word) else "strange"
            features += [f"{side} {tag} {familiar}", f"{side} letters {min(len(word), 9)}"]
            features += [f"{side} ends {word[-size:]}" for size in (2, 3, 4) if len(word) > size + 1]
        return features

    @staticmethod
    def _weight(features: Iterable[str]) -> float:
        return sum(map(_weights().get, features, repeat(0.0)))


def _shape(tags: str, section: Section | None) -> list[str]:
    names = [T.NAMES[tag] for tag in tags]
    inner = [f"holds {name}" for name in names[1:-1]]
    return ["bias", f"shape {' '.join(names)}", f"{len(tags)} ending in {names[-1]}", f"in {section}", *inner]


@cache
def _weights() -> dict[str, float]:
    return {feature: float(weight) for feature, weight in read_model("phrases")[1:]}


@cache
def _kinds() -> LinearModel:
    return LinearModel("phrase_kinds")


_scouts: WeakKeyDictionary[Pipeline, Scout] = WeakKeyDictionary()


def _scout(pipeline: Pipeline) -> Scout:
    return _scouts.get(pipeline) or _scouts.setdefault(pipeline, Scout(pipeline))
