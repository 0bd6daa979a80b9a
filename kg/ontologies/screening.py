"""Which spellings a curator must see before they become terms."""

import re
from functools import cache
from typing import NamedTuple

from spellchecker import SpellChecker

from kg.knowledge.spelling import spelling_key, word_key, word_keys
from kg.knowledge.vocabulary import Concept
from kg.model import Assertion
from kg.pipeline import Pipeline
from kg.terms.matcher import Matcher

COMMON = "ordinary English"
SHORT = "so short that it may be a block's code or another abbreviation"
MALIGNANT = "it would make a cancer of what is read today as"
HIDING = "it would hide what is read in it today"

_HELD = {"diagnosis": ("site", "cell"), "cell": ("site",), "procedure": ("site",)}  # what a name may well hold
_SHORT = 4  # letters and digits
_EVERYDAY = 1000  # occurrences in the spell checker's corpus
_NOT_A_KIND_OF = re.compile(r"(?i)\b(?:of|non|not|pre|pro|pseudo|like|anti|para|peri|extra|without)\b")


class Reading(NamedTuple):
    """What the reader makes of a spelling before the import."""

    concepts: tuple[str, ...]
    head: str | None  # the concept that it is a kind of, by its last words


class Screen:
    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline, self._concepts = pipeline, pipeline.vocabulary.concepts
        self._lexicon = pipeline.knowledge.lexicon
        self._matcher = Matcher(self._lexicon)
        self.reading = cache(self._reading)

    def doubt(self, spelling: str, concept: Concept) -> str | None:
        """Why the spelling should not go unseen to the concept."""
        key, english = spelling_key(spelling), _english()
        if key in english or key in self._lexicon.entries:
            return COMMON
        if len(key) <= _SHORT:
            return SHORT
        named = self.reading(spelling).concepts
        if not named and all(english.get(word, 0) > _EVERYDAY or word.isdigit() for word in word_keys(spelling)):
            return COMMON
        read = [self._concepts[each] for each in named]
        if any(each.kind == concept.kind for each in read):
            read = [each for each in read if each.kind not in _HELD.get(concept.kind, ())]
        if lost := [each.label for each in read if each.label not in concept.ancestors]:
            return f"{HIDING}: {', '.join(lost)}"
        if concept.behavior == "malignant" and read and all(each.behavior != "malignant" for each in read):
            return f"{MALIGNANT} {read[0].label}"
        return None

    def _reading(self, spelling: str) -> Reading:
        findings = [each for each in self._pipeline.extract(spelling).findings if each.concept in self._concepts]
        spans = {each.concept or "": each.end for each in findings}
        passage = self._matcher.match(spelling)
        for entry, start, end in zip(passage.entries, passage.starts, passage.ends, strict=True):
            known = self._concepts.get(entry.value)
            if known and not any(self._pipeline.vocabulary.is_a(each.concept, known.label) for each in findings):
                if not any(each.start <= start < each.end and each.kind == known.kind for each in findings):
                    spans[known.label] = end
        plain = all(each.assertion is Assertion.PRESENT for each in findings) and not _NOT_A_KIND_OF.search(spelling)
        last = [concept for concept, end in spans.items() if end == len(spelling) and plain]
        return Reading(tuple(spans), last[0] if last else None)


@cache
def _english() -> dict[str, int]:
    """By key, since "leaves" matches wherever "leave" would."""
    counts: dict[str, int] = {}
    for word, count in SpellChecker().word_frequency.dictionary.items():
        key = word_key.__wrapped__(word)
        counts[key] = counts.get(key, 0) + count
    return counts
