"""From a head term and the other words of its phrase, in any order, to the most specific concept."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import lru_cache

from kg.knowledge import tags as T
from kg.knowledge.lexicon import Entry, Lexicon
from kg.knowledge.spelling import word_keys
from kg.knowledge.vocabulary import Concept, Vocabulary

_Words = frozenset[str]

_OPTIONAL = frozenset({"of", "the", "variant"})  # a spelling has them, but the text need not
_SAME = {
    "neoplasm": "tumor", "infiltrating": "invasive", "infiltrative": "invasive", "noninfiltrating": "noninvasive",
    "subtype": "type", "classical": "classic", "spindled": "spindle", "epitheloid": "epithelioid",
    "i": "1", "ii": "2", "iii": "3",
}  # fmt: skip
_EMPTY = frozenset({"type", "cell", "invasive", "with", "in"})  # they choose between no two subtypes
_IMPLIED = {
    "neoplasm": ("tumor",), "malignant neoplasm": ("malignant", "cancer"), "carcinoma": ("carcinoma",),
    "adenocarcinoma": ("adenocarcinoma",), "glioma": ("glioma",), "lymphoma": ("lymphoma",),
}  # fmt: skip
# Each of these limits a modifier, and words without order don't tell which one
_LIMITING = frozenset({"non", "like", "mixed", "combined", "partly", "partially", "partim"})
_IN_SITU = frozenset({"situ", "noninvasive", "intraductal"})
_INVASIVE = frozenset({"invasive", "microinvasive", "metastatic"})
# Said of these, "noninvasive" tells the stage of a cancer, and not that it is in situ
_NO_IN_SITU_FORM = frozenset(
    {"thyroid cancer", "endometrial cancer", "endometrioid adenocarcinoma", "adrenal cortical carcinoma"}
)
_NAMING = T.SITE + T.DIAGNOSIS + T.FEATURE + T.CELL


def _bag(words: Collection[str]) -> _Words:
    return frozenset(map(_SAME.get, words, words))


class _Spellings:
    """Spellings as sets of words, each filed under one of them."""

    def __init__(self) -> None:
        self._by_word: dict[str, list[tuple[_Words, str]]] = defaultdict(list)

    def add(self, words: Collection[str], label: str) -> None:
        if spelling := _bag(words) - _OPTIONAL:
            word = min(sorted(spelling), key=lambda word: len(self._by_word[word]))  # so that no list grows long
            self._by_word[word].append((spelling, label))

    def within(self, bag: _Words) -> Iterator[tuple[_Words, str]]:
        return (pair for word in sorted(bag) for pair in self._by_word.get(word, ()) if pair[0] <= bag)


class Narrower:
    def __init__(self, vocabulary: Vocabulary, lexicon: Lexicon) -> None:
        self.concepts = vocabulary.concepts
        self._terms, self._sites = _Spellings(), _Spellings()
        self._children: dict[str, list[str]] = defaultdict(list)
        for entry in lexicon.entries.values():
            if entry.tag == T.SITE:
                self._sites.add(entry.words, entry.value)
            elif entry.tag in T.DIAGNOSIS + T.FEATURE + T.CELL and entry.words[1:]:
                self._terms.add(entry.words, entry.value)
        for concept in self.concepts.values():
            for parent in concept.parents:
                self._children[parent].append(concept.label)
        spelled = {word for entry in lexicon.entries.values() if entry.tag in _NAMING for word in entry.words}
        self.telling = frozenset(
            spelled | _SAME.keys() | _LIMITING | _IN_SITU | _INVASIVE
        )  # other words change nothing
        self.organs = lru_cache(1 << 12)(self._organs)
        self.narrow = lru_cache(1 << 15)(self._narrow)
        self.at_site = lru_cache(1 << 12)(self._at_site)
        self.invasion_of = lru_cache(1 << 12)(self._invasion_of)

    def _narrow(self, label: str, head: tuple[str, ...], words: _Words) -> str:
        """What a term, spelled as `head`, is with these other words. Words for in situ lead out of the invasive."""
        words, known = _bag(words), _bag(head)
        if "variant" in words:
            words |= {"type"}
        if "non" in words and "invasive" in words:
            words = words - {"non", "invasive"} | {"noninvasive"}
        start = self.concepts[label]
        passed = {label}
        while (step := self._step(self.concepts[label], known, words)) and step[1] not in passed:
            known, label = known | step[0], step[1]
            passed.add(label)
        # "situ" alone stands for the first half of "in situ and invasive carcinoma"
        in_situ = words == {"situ"} or words & _IN_SITU and _INVASIVE.isdisjoint(words | _bag(head))
        if in_situ and start.behavior == "malignant":
            return self._in_situ(self.concepts[label], known | words)
        return label

    def _step(self, concept: Concept, known: _Words, words: _Words) -> tuple[_Words, str] | None:
        """The best spelling that adds some words to those known. A tumor's type counts for more than its organ."""
        sites = list(self._sites.within(words))
        anatomic = frozenset().union(*(spelling for spelling, _ in sites))
        own = known | _bag(word_keys(concept.label))
        limits = words & _LIMITING - own
        ranked = []
        for spelling, label in self._terms.within(words | own | _implied(concept)):
            found, added = self.concepts[label], spelling & words - own
            below, subtype = concept.label in found.ancestors, added - anatomic - _EMPTY
            if (
                added - {"type", "cell"}
                and label not in concept.ancestors
                and (below or _is_other_name(found, concept) and spelling >= known - _OPTIONAL - {"invasive"})
                and (limits <= spelling or not subtype and "non" not in limits)
                and not (found.site and _misreads_site(added, found.site, sites))
            ):
                ranked.append(((len(subtype), len(added - _EMPTY), below, len(found.ancestors)), spelling, label))
        return max(ranked, key=lambda choice: (choice[0], choice[2]))[1:] if ranked else None

    def _in_situ(self, concept: Concept, words: _Words) -> str:
        if "situ" not in words and concept.ancestors & _NO_IN_SITU_FORM:
            return concept.label
        bag = words | _bag(word_keys(concept.label)) | _implied(concept) | {"in", "situ"}
        ranked = [
            (len(spelling & words - _EMPTY), len(self.concepts[label].ancestors), label)
            for spelling, label in self._terms.within(bag - {"tumor", "cancer"})
            if self.concepts[label].behavior == "in situ"
        ]
        return max(ranked)[2] if ranked else concept.label

    def exactly(self, words: _Words) -> str | None:
        """The concept with the longest spelling that these words hold, for a phrase whose head is no term."""
        found = [] if "non" in words else list(self._terms.within(_bag(words)))
        return max(found, key=lambda pair: len(pair[0]))[1] if found else None

    def same_words(self, word: str) -> set[str]:
        """The words that count as this one in a phrase."""
        plain = _SAME.get(word, word)
        return {plain, *(other for other, same in _SAME.items() if same == plain)}

    def needless(self, entry: Entry) -> set[str]:
        """The words of a spelling that a phrase can do without, as a broader term may stand for them."""
        if entry.tag not in _NAMING or not entry.words[1:]:
            return set()
        concept = self.concepts[entry.value]
        broader = _bag([word for label in concept.ancestors - {concept.label} for word in word_keys(label)])
        given = (
            broader
            | _implied(concept)
            | _OPTIONAL
            | {"type"}
            | ({"in", "situ"} if concept.behavior == "in situ" else set())
        )
        return {word for word in entry.words if _SAME.get(word, word) in given}

    def may_spell(self, entry: Entry, near: Collection[Entry]) -> bool:
        """Whether some of these items could be narrowed to a spelling."""
        if entry.tag not in _NAMING:
            return False
        words = {word for each in near for word in each.words} | _OPTIONAL | {"type"}
        for concept in (
            self.concepts[each.value] for each in near if each.tag in _NAMING and each.value in self.concepts
        ):
            words.update(word_keys(concept.label), _implied(concept))
        if "invasion" in words or any(each.tag in T.INVADES + T.INVASION for each in near):
            words.add("invasion")
        if words & _IN_SITU or "non" in words:
            words.update(("in", "situ", "noninvasive"))
        return _bag(entry.words) <= _bag(words)

    def _invasion_of(self, site: str, words: _Words) -> str:
        """Invasion of the myometrium is myometrial invasion."""
        label, *synonyms = self._names(site)
        best = "invasion"
        for name in (label, words, *synonyms):
            found = self.narrow("invasion", ("invasion",), name)
            if best in self.concepts[found].ancestors:
                best = found
        return best

    def _organs(self, label: str) -> frozenset[str]:
        """The ICD-O codes of the organs in which the vocabulary knows a form of this tumor."""
        site = self.concepts[label].site
        code = self.concepts[site].icdo if site else None
        return frozenset({code[:3]} if code else ()).union(*map(self.organs, self._children[label]))

    def _at_site(self, label: str, site: str) -> str:
        """A tumor's own form in an organ: papillary carcinoma in the thyroid is papillary thyroid carcinoma."""
        concepts = self.concepts
        forms = []
        for child in self._children[label]:
            organ = concepts[child].site
            if not organ or organ == concepts[label].site:
                continue
            if site in concepts[organ].ancestors:
                organ = site  # "uterine serous carcinoma" is a spelling of the endometrial one
            if organ in concepts[site].ancestors and self._adds_only_site(child, organ, label):
                forms.append((len(concepts[organ].ancestors), -len(concepts[child].ancestors), child))
        return self.at_site(max(forms)[2], site) if forms else label

    def _adds_only_site(self, label: str, site: str, parent: str) -> bool:
        """Whether a child is its parent with an organ's name, and not one of the particular tumors of that organ."""
        organ = frozenset().union(*self._names(site)) | _OPTIONAL | {"invasive"}
        general = {name - organ for name in self._names(parent)}
        if broader := self.concepts[parent].site:
            general |= {name.difference(*self._names(broader)) for name in general}
        return any(name - organ in general for name in self._names(label))

    def _names(self, label: str) -> list[_Words]:
        return [_bag(word_keys(name)) for name in (label, *self.concepts[label].synonyms)]


def _implied(concept: Concept) -> _Words:
    """The nouns that hold of a tumor whatever it is called: an adenocarcinoma is a carcinoma and a cancer."""
    return frozenset(word for label in concept.ancestors & _IMPLIED.keys() for word in _IMPLIED[label])


def _is_other_name(found: Concept, head: Concept) -> bool:
    """Whether a head's words may be part of this concept's name, though it is no narrower term of the head."""
    return found.kind == head.kind and (head.behavior != "malignant" or found.behavior == "malignant")


def _misreads_site(added: _Words, site: str, named: list[tuple[_Words, str]]) -> bool:
    """Whether an organ is taken from part of another's name: the liver from "hepatic flexure"."""
    return any(added & spelling and spelling - added and other != site for spelling, other in named)
