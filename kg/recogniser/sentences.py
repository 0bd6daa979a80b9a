"""Sentences as the recogniser sees them: words, each with what the reader already knows of it."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from spellchecker import SpellChecker

from kg.knowledge import tags as T
from kg.knowledge.knowledge import Knowledge
from kg.knowledge.spelling import word_key, word_keys
from kg.terms.matcher import Matcher
from kg.text.passage import PADDING, Passage
from kg.text.sentences import split_sentences

TERM_TAGS = T.DIAGNOSIS + T.LESION + T.FEATURE + T.CELL + T.MARKER + T.SITE + T.NODE + T.PROCEDURE + T.METHOD
WORD = re.compile(r"(?:[^\W_]|[\u0300-\u036f])+|\S")
_LINEAGE = 2  # how many levels below its root a term's ancestor stands that sums it up


class Entity(NamedTuple):
    """Words `first` up to `stop` of a sentence."""

    first: int
    stop: int
    category: str


class Word(NamedTuple):
    text: str
    tag: str  # the name of the reader's tag
    term: str  # its place in a term, and the term's tag; else empty
    lineage: str  # that term's ancestor near the root
    usage: str  # the kind of term that it mostly stands in, and where
    rarity: str  # the number of digits in its count in everyday English: 0 if it is no English word


class Sentence(NamedTuple):
    words: tuple[Word, ...]
    spans: tuple[tuple[int, int], ...]  # of its words, in the document
    terms: tuple[Entity, ...]  # the vocabulary's matches, with the concepts' labels as categories
    document: str

    def quote(self, first: int = 0, stop: int | None = None) -> str:
        return " ".join(word.text for word in self.words[first:stop])

    def entity(self, start: int, end: int, category: str) -> Entity:
        """The words that a span of the document touches."""
        return _touched(self.spans, start, end, category)

    def span(self, entity: Entity) -> tuple[int, int]:
        return self.spans[entity.first][0], self.spans[entity.stop - 1][1]


class Describer:
    def __init__(self, knowledge: Knowledge) -> None:
        self._matcher, self._concepts = Matcher(knowledge.lexicon), knowledge.vocabulary.concepts
        self._english = SpellChecker().word_frequency.dictionary
        uses: dict[str, Counter[str]] = defaultdict(Counter)
        for spelling, label in knowledge.vocabulary.spellings.values():
            *modifiers, head = word_keys(spelling)
            kind = self._concepts[label].kind
            uses[head][f"{kind} head"] += 1
            for modifier in modifiers:
                uses[modifier][kind] += 1
        self._usage = {key: counts.most_common(1)[0][0] for key, counts in uses.items()}
        self._word = lru_cache(1 << 17)(self._new_word)

    def sentences(self, text: str, document: str) -> list[Sentence]:
        passage = self._matcher.match(text)
        found = []
        for first, stop in split_sentences(passage):
            spans = [word.span() for word in WORD.finditer(text, *passage.span(first, stop))]
            found += [self._describe(passage, range(first, stop), spans, document)] if spans else []
        return found

    def sentence(self, text: str, document: str, spans: Sequence[tuple[int, int]] | None = None) -> Sentence:
        """The whole text as one sentence, perhaps with given words."""
        passage = self._matcher.match(text)
        spans = spans or [word.span() for word in WORD.finditer(text)]
        return self._describe(passage, range(PADDING, len(passage.tags) - PADDING), spans, document)

    def within(self, text: str, document: str, start: int, end: int) -> Sentence:
        """A stretch of the text as one sentence."""
        passage, spans = self._matcher.match(text), [word.span() for word in WORD.finditer(text, start, end)]
        items = range(bisect_left(passage.ends, start + 1), bisect_left(passage.starts, end))
        return self._describe(passage, items, spans, document)

    def _describe(
        self, passage: Passage, items: Iterable[int], spans: Sequence[tuple[int, int]], document: str
    ) -> Sentence:
        clues = [("", "", "")] * len(spans)
        terms = []
        for item in items:
            tag, label = passage.tags[item], passage.entries[item].value
            first, stop, _ = entity = _touched(spans, passage.starts[item], passage.ends[item], label)
            if is_term := tag in TERM_TAGS and label in self._concepts and first < stop:
                terms.append(entity)
            for at in range(first, stop):
                place = "BI"[at > first] + "E" * (at == stop - 1)
                name = T.NAMES[tag]
                clues[at] = (name, f"{place} {name}", self._lineage(label)) if is_term else (name, "", "")
        words = (self._word(passage.text[start:end], *clue) for (start, end), clue in zip(spans, clues, strict=True))
        return Sentence(tuple(words), tuple(spans), tuple(terms), document)

    def _lineage(self, label: str) -> str:
        line = [label]
        while parents := self._concepts[line[-1]].parents:
            line.append(parents[0])
        depth = _LINEAGE if self._concepts[label].kind == "diagnosis" and "neoplasm" in line else 1
        return line[max(0, len(line) - 1 - depth)]

    def _new_word(self, text: str, tag: str, term: str, lineage: str) -> Word:
        rarity = len(str(self._english.get(text.lower(), "")))
        return Word(text, tag, term, lineage, self._usage.get(word_key(text), ""), str(rarity))


def _touched(spans: Sequence[tuple[int, int]], start: int, end: int, category: str) -> Entity:
    first = bisect_left(spans, start + 1, key=lambda span: span[1])
    return Entity(first, bisect_left(spans, end, first, key=lambda span: span[0]), category)
