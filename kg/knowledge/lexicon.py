"""Every spelling that the reader knows, from vocabulary, ontology and cues, in tables for the sliding window."""

from collections.abc import Iterable
from itertools import accumulate
from typing import NamedTuple

from kg.errors import KnowledgeError
from kg.knowledge import tags as T
from kg.knowledge.cues import Cue, load_cues, load_senses
from kg.knowledge.ontology import Ontology
from kg.knowledge.spelling import COMBINING_FORMS, join_keys, spelling_key, word_keys
from kg.knowledge.vocabulary import Concept, Vocabulary
from kg.model import Section

_TAG_OF_KIND = {
    "diagnosis": T.DIAGNOSIS, "feature": T.FEATURE, "cell": T.CELL, "marker": T.MARKER, "site": T.SITE,
    "procedure": T.PROCEDURE, "method": T.METHOD,
}  # fmt: skip
_GENERIC = {"disease", "neoplasm", "lesion", "mass", "nodule"}
_WEAK = T.PLAIN + T.QUALIFIER + T.ASPECT + T.HEADING  # cues that give way to a term of the same spelling


class Entry(NamedTuple):
    tag: str
    value: str  # a term's label, a relation's name, a cue's value or a number; else empty
    words: tuple[str, ...]  # the keys of its words


class Lexicon:
    def __init__(self, vocabulary: Vocabulary, ontology: Ontology, own_cues: Iterable[Cue] = ()) -> None:
        self.entries: dict[str, Entry] = {}
        self.acronyms: dict[str, Entry] = {}  # these need their capitals
        self.prefixes = set(COMBINING_FORMS)  # the keys that a longer spelling goes on from
        self.headings: dict[tuple[str, ...], Section] = {}
        self.traits: dict[str, str] = {}  # the features that adjectives state
        self.senses = load_senses()
        for cue in load_cues():
            self._add_cue(cue)
        for relation in ontology.relations.values():
            for phrase in relation.phrases:
                self._add_cue(Cue(phrase, T.BY_NAME[relation.syntax.upper()], relation.name))
        if unknown := set(self.traits.values()) - vocabulary.concepts.keys():
            raise KnowledgeError(*(f"a trait names the unknown term {label!r}" for label in sorted(unknown)))
        cues = dict(self.entries)
        for key, (spelling, label) in vocabulary.spellings.items():
            self._add_term(spelling, vocabulary.concepts[label], cues.get(key), key in vocabulary.practice)
        self.cues = dict(cues)
        self._own_keys = set(vocabulary.practice)
        for cue in own_cues:
            self._add_own_cue(cue)
        self.prefixes.discard("a")  # "a typical" is not "atypical"
        # What two keys in a row must add up to, for a longer spelling to begin with them
        self.openings = {key.replace("/", "") for key in (*self.prefixes, *self.entries)}
        self.words = frozenset(word for entry in self.entries.values() for word in entry.words if word.isalpha())
        # The models know the shipped words. They see no others, or an edit would change every report with such a word.
        self.shipped_words = self.words
        if self._own_keys or vocabulary.dropped:
            shipped = (cues.get(key) if key in self._own_keys else entry for key, entry in self.entries.items())
            spelled = (*(entry.words for entry in shipped if entry), *map(word_keys, vocabulary.dropped))
            self.shipped_words = frozenset(word for words in spelled for word in words if word.isalpha())

    def clash(self, spelling: str) -> Entry | None:
        """The cue that the grammar would lose to a term of this spelling."""
        cue = self.cues.get(spelling_key(spelling))
        return cue if cue and cue.tag not in _WEAK and not (spelling.isupper() and spelling.isalpha()) else None

    def _key(self, words: tuple[str, ...]) -> str:
        *prefixes, key = accumulate(words, join_keys)
        self.prefixes.update(prefixes)
        if "." in key:  # the text has "q11.2" as "q11" and ".2"
            self.prefixes.update(key[:at] for at, letter in enumerate(key) if letter == ".")
        return key

    def _add_cue(self, cue: Cue) -> None:
        words = tuple(word_keys(cue.phrase)) or (cue.phrase,)
        key = self._key(words)
        old = self.entries.get(key)
        if cue.tag == T.TRAIT:
            self.traits[key] = cue.value or ""
            self.entries.setdefault(key, Entry(T.QUALIFIER, "", words))
        elif cue.tag == T.HEADING:
            self.headings[words] = Section(cue.value or "")
            self.entries.setdefault(key, Entry(T.HEADING, "", words))
        elif cue.phrase.isupper():
            self.acronyms[key] = Entry(cue.tag, cue.value or "", words)
        elif old and old.tag != T.HEADING and (old.tag, old.value) != (cue.tag, cue.value or ""):
            raise KnowledgeError(f"the cue {cue.phrase!r} is listed with two meanings")
        else:
            self.entries[key] = Entry(cue.tag, cue.value or "", words)

    def _add_own_cue(self, cue: Cue) -> None:
        """It wins over what an upgrade ships under the same spelling. A heading counts only where one can stand."""
        words = tuple(word_keys(cue.phrase))
        if (key := self._key(words)) not in self.entries:
            self._own_keys.add(key)
        if cue.tag == T.HEADING:
            self._add_cue(cue)
        else:
            self.entries[key] = self.cues[key] = Entry(cue.tag, cue.value or "", words)

    def _add_term(self, spelling: str, concept: Concept, cue: Entry | None, own: bool) -> None:
        words = tuple(word_keys(spelling))
        key = self._key(words)
        entry = Entry(_tag(concept), concept.label, words)
        capitals = spelling.isupper() and spelling.isalpha()
        if capitals and (cue or (len(spelling) <= 3 and entry.tag != T.MARKER and not own)):
            self.acronyms[key] = entry
        elif not cue or cue.tag in _WEAK or own:
            self.entries[key] = entry
        if entry.tag == T.MARKER and key.endswith("1") and len(key) > 3:  # OCR reads MIB-1 as MIB-l
            for misread in "li":
                self.entries.setdefault(key[:-1] + misread, entry)


def _tag(concept: Concept) -> str:
    if concept.label in _GENERIC:
        return T.LESION
    return T.NODE if "lymph node" in concept.ancestors else _TAG_OF_KIND[concept.kind]
