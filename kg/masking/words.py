"""A text as one tag for each word, which says how much the word looks like a name.

    G S   a given name or a surname that is nothing else       I  an initial      p  a particle (van, de)
    g s   one that is also an everyday word (Grace, Baker)     m  one that is also a medical word (Clark, Brown)
    U u   an unknown word; a short or garbled one              W  an everyday word   M  a medical word
    l a   in lower case: a name or unknown; an ambiguous name  w  any other word in lower case   f  never a name
    9     a number      #  already masked      _  a wide gap      /  a line break      '  a possessive

The cues' tags are in _CUES. The punctuation , . : ( " - stands for itself and its like, and any other is *.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from importlib import import_module
from itertools import accumulate, compress, count
from operator import itemgetter
from typing import NamedTuple

from spellchecker import SpellChecker

from kg.knowledge.knowledge import Knowledge
from kg.knowledge.spelling import word_key
from kg.knowledge.tables import listed, read_table, shipped_tables
from kg.masking import MASK
from kg.text.damage import Speller

_CUES = {
    "name label": "L", "role": "R", "lead": "B", "label": "b", "title": "T", "credential": "C", "weak credential": "c",
    "verb": "V", "particle": "p", "function": "f", "eponym head": "E", "generation": "J",
    "agent": "y", "and": "&",
}  # fmt: skip
_LOCALES = (
    "en en_US en_GB en_IE en_IN en_NG en_NZ en_KE en_PK es_ES es_MX pt_BR fr_FR de_DE it_IT nl_NL pl_PL sv_SE tr_TR "
    "vi_VN ja_JP zh_CN"
)
_LETTER = r"(?:[^\W\d_]|[\u0300-\u036f\u00ad])"
_TOKEN = re.compile(
    rf"""(?!\ \S) ( [A-Za-z]++(?=[\ ,:]) | (?:Ph|[A-Za-z])(?:\.[A-Za-z])+\b
      | {_LETTER}++ (?: (?:-|['’](?![sS]\b)) {_LETTER}++ )* (?!\d)
      | [^\W_]+ | ['’][sS]\b | {MASK}+ | [ \t]*+\r?\n[ \t]* | [^\S\r\n]{{2,}} | \t | [._]{{2,}} | \S )""",
    re.VERBOSE,
)
_SIGNS = {",": ",", "^": ",", ".": ".", ":": ":", "=": ":", "(": "(", "[": "(", "-": "-", "–": "-", "—": "-", "&": "&",
          "/": "&", ";": ";", "|": "_", MASK: "#", **dict.fromkeys("\"“”'‘’", '"')}  # fmt: skip
_GARBLED = re.compile(r"^(?!al-|el-|d['’e])[a-z]|[A-Z]{2}[a-z]|[a-z]{3}[A-Z]|(?i:(.)\1\1)")
# Any short, plain word may be somebody's surname.
_NO_SURNAME = re.compile(
    r"\w{9}|^\w\w?$|\w\w\w(?:ed|ing|al|ly|ic|ous|ive|ion|ment|[ai]ble|ity|ary|ory|ate|ure|[ae]nce|ies)s?$"
)
_GREEK = re.compile(r"\w{4}(?:olog(?:y|ic|ical)|[eo]c?tomy|itis|osis|plas(?:ia|ty|tic)|scopy|graphy|cytic|oid)$")
_EVERYDAY = 3000  # occurrences in the spell checker's corpus


class Words(NamedTuple):
    tags: str
    edges: list[int]  # where each word starts and ends, in turn
    written: list[str]

    def span(self, first: int, stop: int) -> tuple[int, int]:
        return self.edges[2 * first], self.edges[2 * stop - 1]


def plain(word: str) -> str:
    """Without case, accents and full stops."""
    return re.sub(r"[\u0300-\u036f\u00ad.]", "", unicodedata.normalize("NFKD", word.lower())).replace("’", "'")


class Tagger:
    def __init__(self, knowledge: Knowledge) -> None:
        self._vocabulary, medical = knowledge.vocabulary, knowledge.lexicon.words
        self._english = SpellChecker().word_frequency.dictionary
        self._given, self._surnames = set(_names("first")), set(_names("last"))
        self._commonest = set(_names("first", "en_US"))
        self._cues: dict[tuple[str, ...], str] = {}
        self._medical = set(medical)
        for category, phrase in _phrases():
            if category in _CUES:
                self._cues.setdefault(tuple(map(plain, _TOKEN.findall(phrase))), _CUES[category])
            elif category == "surname":
                self._surnames.add(phrase)
            else:
                self._medical.update(map(word_key, re.findall(r"\w+", phrase)))
                self._surnames.update(phrase.split() if category == "eponym" else ())
        self._speller = Speller(medical, ())
        self._openers = {phrase[0] for phrase in self._cues if len(phrase) > 1}
        self._look_up = lru_cache(maxsize=1 << 16)(self._token)

    def words(self, text: str) -> Words:
        pieces = _TOKEN.split(text)
        written = pieces[1::2]
        entries = list(map(self._look_up, written))
        tags = list(map(itemgetter(0), entries))
        opening = map(self._openers.__contains__, map(itemgetter(1), entries))
        for at in reversed(list(compress(count(), opening))):
            for length in (3, 2):
                if tag := self._cues.get(tuple(entry[1] for entry in entries[at : at + length])):
                    tags[at : at + length] = tag * len(tags[at : at + length])
                    break
        return Words("".join(tags), list(accumulate(map(len, pieces))), written)

    def is_term(self, phrase: str) -> bool:
        return self._vocabulary.find(phrase) is not None

    def is_given(self, word: str) -> bool:
        return plain(word) in self._given

    def is_surname(self, word: str) -> bool:
        return plain(word) in self._surnames or plain(word) in self._given

    def _token(self, token: str) -> tuple[str, str]:
        key = plain(token)
        if not token[0].isalnum():
            return _sign(token), key
        if any(map(str.isdigit, token)):
            return "u" if re.fullmatch(r"[A-Z][a-z]{4,}\d\d?", token) and not self.is_term(token) else "9", key
        if len(key) == 1 and token.isupper():
            return "I", key
        cue = self._cues.get((key,))
        # In capitals, or without them, these are also words and acronyms: MS, DR, do, Al.
        doubtful = (cue == "c" and not token.isupper()) or (
            cue == "T" and key in ("ms", "mx", "master") and not token.istitle()
        )
        named = cue in ("p", "V") and token[0].isupper() and key in self._given
        if cue and not doubtful and not named:
            return cue, key
        if "." in token:
            return "I" if token.isupper() else "w", key
        kind = self._kind(key)
        if token.islower():
            typist = kind == "W" and len(key) == 2 and not re.search("[aeiouy]", key)
            return "l" if kind in "GSU" or typist else "a" if kind in "gsm" else "w", key
        if kind == "U" and (_GARBLED.search(token) or self._speller.mend(word_key(key), key)):
            return "u", key
        if token.isupper() and len(key) <= (4 if kind == "U" else 3):
            kind = {"U": "u", "G": "g", "S": "s"}.get(kind, kind)
        return kind, key

    def _kind(self, key: str) -> str:
        if "-" in key:
            parts = key.split("-")
            kinds = {self._kind(part) for part in parts if self._cues.get((part,)) != "p"} or {"s"}
            if "M" in kinds or min(map(len, parts)) < 2:
                return "M"
            return next(kind for kind in "GSUgsmW" if kind in kinds) if not kinds <= {"W", "s"} else "W"
        kind = "G" if key in self._given else "S" if key in self._surnames or re.match(r"o'\w|mc\w\w", key) else "U"
        if word_key(key) in self._medical or (kind == "U" and _GREEK.search(key)):
            return "M" if kind == "U" else "m"
        if kind == "U":
            return kind if key not in self._english else "W" if _NO_SURNAME.search(key) else "s"
        inflected = any(key.removesuffix("e") + ending in self._english for ending in ("ing", "est", "ly"))
        everyday = self._english.get(key, 0) > _EVERYDAY and key not in self._commonest
        return kind.lower() if key in self._english and (inflected or everyday) else kind


def _sign(token: str) -> str:
    if token.isspace():
        return "/" if "\n" in token else "_"
    if len(token) > 1 and token[0] != MASK:
        return ":" if token[0] in "._" else "'"  # a row of dots leads from a key to its value
    return _SIGNS.get(token[0], "*")


def _phrases() -> Iterator[tuple[str, str]]:
    for table in shipped_tables("masking"):
        for _, row in read_table(table, "category", ("category", "phrases")):
            yield from ((row["category"], phrase) for phrase in listed(row.get("phrases")))


def _names(which: str, locales: str = _LOCALES) -> Iterator[str]:
    """Faker's lists, which come from censuses and registries."""
    for locale in locales.split():
        provider = import_module(f"faker.providers.person.{locale}").Provider
        for attribute, names in vars(provider).items():
            if re.match(rf"(unisex_|male_)?{which}_(romanized_)?names", attribute) and not isinstance(names, property):
                yield from (word for name in names for word in plain(name).split() if len(word) > 1)
