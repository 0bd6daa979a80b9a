"""Where a new phrase may belong in the vocabulary."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property

from rapidfuzz import process
from rapidfuzz.distance import OSA

from kg.curation.grouping import is_slip
from kg.knowledge import changes as C
from kg.knowledge import tags as T
from kg.knowledge.overlay import ROOTS
from kg.knowledge.spelling import spelling_key, word_keys
from kg.knowledge.vocabulary import Concept
from kg.pipeline import Pipeline

_TERMS = T.TUMOR + T.FEATURE + T.CELL + T.MARKER + T.SITE + T.NODE + T.PROCEDURE + T.METHOD
_ENDINGS = (7, 6, 5, 4)  # letters: "sarcoma", "plasia", "ctomy", "itis"
_KIN = {"diagnosis": ("diagnosis", "feature"), "feature": ("feature", "diagnosis", "cell")}


class Proposer:
    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline, self._vocabulary = pipeline, pipeline.vocabulary

    def propose(self, phrase: str, variants: Sequence[str], kind: str) -> list[C.Change]:
        if kind == "relation":
            return [C.Phrase(each, "shows") for each in (phrase, *variants)]
        if concept := self._misspelled(phrase):
            return [C.Spell(concept.label, each) for each in (phrase, *variants)]
        return [C.Add(phrase, (self._parent(phrase, kind),), tuple(variants))]

    def _misspelled(self, phrase: str) -> Concept | None:
        """The concept that one slip in a word which is none would spell."""
        words = word_keys(phrase)
        near = process.extract(spelling_key(phrase), self._keys, scorer=OSA.distance, score_cutoff=2)
        for key, *_ in near:
            spelling, label = self._vocabulary.spellings[key]
            others = word_keys(spelling)
            slips = [pair for pair in zip(words, others, strict=False) if pair[0] != pair[1]]
            if len(words) == len(others) and len(slips) == 1 and is_slip(*slips[0]):
                if not self._pipeline.is_word(slips[0][0]):
                    return self._vocabulary.concepts[label]
        return None

    def _parent(self, phrase: str, kind: str) -> str:
        concepts = self._vocabulary.concepts
        entries = [entry for entry in self._pipeline.match(phrase).entries if entry.tag != T.PADDING]
        head = entries[-1] if entries else None
        if head and head.tag in _TERMS + T.INVASION:  # "zebra carcinoma" is a carcinoma
            label = head.value if head.value in concepts else "invasion"
            others = frozenset(word for entry in entries[:-1] for word in entry.words)
            return self._pipeline.knowledge.narrower.narrow(label, head.words, others)
        if kind == "marker":
            return "immunomarker" if "immunomarker" in concepts else ROOTS[kind]
        last = (word_keys(phrase) or [""])[-1]
        for ending in (f" {last}", *(last[-size:] for size in _ENDINGS if len(last) > size)):
            alike = [
                each
                for each in self._by_ending.get(ending, ())
                if kind == "phrase" or each.kind in _KIN.get(kind, (kind,))
            ]
            if not alike and len(ending) > 4:  # a long ending says more than a guessed kind
                alike = self._by_ending.get(ending, [])
            if len(alike) > (not ending.startswith(" ")) * 3:
                return self._shared(alike)
        return ROOTS.get(kind, ROOTS["feature"])

    def _shared(self, alike: list[Concept]) -> str:
        """The narrowest broader term of most of them."""
        concepts = self._vocabulary.concepts
        above = Counter(label for concept in alike for label in concept.ancestors - {concept.label})
        most = [label for label, count in above.items() if 3 * count >= 2 * len(alike)]
        kind = Counter(concept.kind for concept in alike).most_common(1)[0][0]
        return max(sorted(most), key=lambda label: len(concepts[label].ancestors), default=ROOTS[kind])

    @cached_property
    def _keys(self) -> list[str]:
        return list(self._vocabulary.spellings)

    @cached_property
    def _by_ending(self) -> dict[str, list[Concept]]:
        found = defaultdict(list)
        for concept in self._vocabulary.concepts.values():
            last = word_keys(concept.label)[-1]
            for ending in {f" {last}", *(last[-size:] for size in _ENDINGS)}:
                found[ending].append(concept)
        return found
