"""From a head term and the other words of its phrase, in any order, to the most specific concept."""

from collections import defaultdict
from functools import lru_cache

from kg.knowledge import tags as T
from kg.knowledge.lexicon import Lexicon
from kg.knowledge.spelling import word_keys
from kg.knowledge.vocabulary import Vocabulary

_FILLERS = frozenset(
    {"of", "the", "type", "variant", "subtype", "with", "cell", "malignant", "invasive", "infiltrating"}
)
_IN_SITU = frozenset({"situ", "noninvasive", "intraductal"})


class Narrower:
    def __init__(self, vocabulary: Vocabulary, lexicon: Lexicon) -> None:
        self.concepts = vocabulary.concepts
        self._by_word: dict[str, list[tuple[frozenset[str], str]]] = defaultdict(list)
        self._children: dict[str, list[str]] = defaultdict(list)
        for entry in lexicon.entries.values():
            if entry.tag in T.DIAGNOSIS + T.FEATURE + T.CELL and entry.words[1:]:
                words = frozenset(entry.words)
                self._by_word[min(words - _FILLERS or words)].append((words, entry.value))
        for concept in self.concepts.values():
            for parent in concept.parents:
                self._children[parent].append(concept.label)
        self.organs = lru_cache(1 << 12)(self._organs)
        self.narrow = lru_cache(1 << 15)(self._narrow)
        self.at_site = lru_cache(1 << 12)(self._at_site)
        self.invasion_of = lru_cache(1 << 12)(self._invasion_of)

    def _narrow(self, label: str, head: tuple[str, ...], words: frozenset[str]) -> str:
        """The concept below `label` whose spelling uses most of the words. Words for in situ lead out of the invasive."""
        concept = self.concepts[label]
        bag = words | {*head, *word_keys(label)}
        fillers = _FILLERS - {"malignant"} if concept.behavior != "malignant" else _FILLERS
        in_situ = (
            concept.behavior == "malignant"
            and not _IN_SITU.isdisjoint(words)
            and not words & {"invasive", "infiltrating"}
        )
        if in_situ:
            bag |= {"in", "situ"}
        generic = {"carcinoma"} if "carcinoma" in concept.ancestors else set()
        best, best_rank = label, (0, 0)
        for word in sorted(bag):
            for spelling, other in self._by_word.get(word, ()):
                if (
                    not spelling - fillers <= bag | generic
                    or not (used := len(spelling & words - _FILLERS))
                    and "malignant" not in spelling & words
                ):
                    continue
                found = self.concepts[other]
                below = label in found.ancestors
                if in_situ and found.behavior == "in situ":
                    used += 10
                elif not below and (
                    other in concept.ancestors or found.kind != concept.kind or not spelling >= set(head)
                ):
                    continue
                if (rank := (used + below, len(found.ancestors))) > best_rank:
                    best, best_rank = other, rank
        if in_situ and self.concepts[best].behavior != "in situ" and generic:
            return "carcinoma in situ"
        return best

    def exactly(self, words: frozenset[str]) -> str | None:
        """The concept with the longest spelling that these words hold, for a phrase whose head is no term."""
        found = [pair for word in sorted(words) for pair in self._by_word.get(word, ()) if pair[0] <= words]
        return max(found, key=lambda pair: len(pair[0]))[1] if found else None

    def _invasion_of(self, site: str, words: frozenset[str]) -> str:
        """Invasion of the myometrium is myometrial invasion."""
        concept = self.concepts[site]
        names = (frozenset(word_keys(name)) for name in (concept.label, *concept.synonyms))
        found = {self.narrow("invasion", ("invasion",), name) for name in (words, *names)}
        return max(sorted(found), key=lambda label: len(self.concepts[label].ancestors))

    def _organs(self, label: str) -> frozenset[str]:
        """The ICD-O codes of the organs in which the vocabulary knows a form of this tumor."""
        site = self.concepts[label].site
        code = self.concepts[site].icdo if site else None
        return frozenset({code[:3]} if code else ()).union(*map(self.organs, self._children[label]))

    def _at_site(self, label: str, site: str) -> str:
        """A tumor's own form in an organ: papillary carcinoma in the thyroid is papillary thyroid carcinoma."""
        concepts = self.concepts
        if concepts[label].site:
            return label
        organs = concepts[site].ancestors
        own = [child for child in self._children[label] if concepts[child].site in organs]
        words = set(word_keys(label))
        # A child that only adds the organ's name, not one of the many particular tumors of that organ
        own = [child for child in own if self._adds_only_site(child, words)]
        return max(own, key=lambda child: len(concepts[concepts[child].site or site].ancestors)) if own else label

    def _adds_only_site(self, label: str, words: set[str]) -> bool:
        concept = self.concepts[label]
        site = self.concepts[concept.site or label]
        naming = {word for name in (site.label, *site.synonyms) for word in word_keys(name)} | words | _FILLERS
        return any(set(word_keys(spelling)) <= naming for spelling in (label, *concept.synonyms))
