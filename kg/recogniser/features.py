"""Sentences as a sparse matrix, with a row for each word. A feature is a 64-bit hash, so a model holds no word."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from kg.knowledge.spelling import word_key
from kg.recogniser.abbreviations import NEAR, definitions, near
from kg.recogniser.sentences import Sentence, Word

type Hashes = NDArray[np.uint64]
type Indexes = NDArray[np.intp]

_MIX = np.uint64(0x9E3779B97F4A7C15)
_GRAMS = 14  # of a longer word, only the last 4-grams count


def _shape(text: str) -> str:
    return re.sub(r"\d", "0", re.sub(r"[^\W\dA-Z_]", "a", re.sub("[A-Z]", "A", text)))


def _stem(word: Word) -> str:
    return re.sub(r"\d+", "0", word_key(word.text))


_ASPECTS: dict[str, Callable[[Word], str]] = {
    "text": lambda word: word.text,
    "stem": _stem,
    "shape": lambda word: _shape(word.text)[:8],
    "outline": lambda word: re.sub(r"(.)\1+", r"\1", _shape(word.text)),
    "tag": lambda word: word.tag,
    "term": lambda word: word.term,
    "lineage": lambda word: word.lineage,
    "usage": lambda word: word.usage,
    "rarity": lambda word: word.rarity,
    "prefix2": lambda word: word.text[:2],
    "prefix3": lambda word: word.text[:3].lower(),
    "prefix5": lambda word: word.text[:5].lower(),
    "suffix2": lambda word: word.text[-2:],
    "suffix3": lambda word: word.text[-3:].lower(),
    "suffix4": lambda word: word.text[-4:].lower(),
}
# Each feature joins aspects of words at given distances. These need the word to be known:
_KNOWING = """text, stem, tag, term, lineage, usage, prefix5, stem stem-1, stem stem+1, stem outline-1, stem outline+1,
    term term+1, term-1 term, tag-1 tag, tag tag+1, term outline"""
# These also serve for a word that has never been seen:
_GUESSING = """shape, outline, rarity, rarity outline, prefix2, prefix3, suffix2, suffix3, suffix4,
    stem-1, stem+1, stem-2, stem+2, outline-1, outline+1, suffix3-1, suffix3+1, tag-1, tag+1, term-1, term+1, term+2,
    usage-1, usage+1, lineage+1, stem-2 stem-1, stem+1 stem+2, outline stem-1, outline stem+1, rarity+1 outline+1,
    outline-1 outline outline+1, tag+1 tag+2, tag-2 tag-1"""
_OF_LONG_FORM = ("stem", "term", "usage", "suffix4", "lineage")


class Features(NamedTuple):
    matrix: csr_array
    keys: Hashes  # of the columns, in order
    knowing: NDArray[np.bool_]  # the columns that go when a word is treated as new
    starts: Indexes  # each sentence's first row, and then the number of rows
    stems: Indexes  # a number for each row, the same for the same word

    def rows(self, sentences: Indexes) -> Indexes:
        lengths = self.starts[sentences + 1] - self.starts[sentences]
        return np.arange(lengths.sum()) + np.repeat(self.starts[sentences] - np.cumsum(lengths) + lengths, lengths)


def featurize(sentences: Sequence[Sentence]) -> Features:
    numbers: dict[Word, int] = {}
    words = np.array([numbers.setdefault(w, len(numbers)) for each in sentences for w in each.words], dtype=np.intp)
    starts = np.cumsum([0, *(len(sentence.words) for sentence in sentences)], dtype=np.intp)
    table = np.array([_aspects(word) for word in numbers], dtype=np.uint64).reshape(-1, len(_ASPECTS) + _GRAMS)
    aspects = {name: table[words, column] for column, name in enumerate(_ASPECTS)}
    owner = np.repeat(np.arange(len(sentences)), np.diff(starts))

    def joined(template: str) -> Hashes:
        key = np.full(len(words), _hash(template), dtype=np.uint64)
        for name, distance in re.findall(r"(\w+)([-+]\d)?", template):
            at = np.arange(len(words)) + int(distance or 0)
            inside = (at >= starts[owner]) & (at < starts[owner + 1])
            key = _mixed(key, aspects[name].take(at, mode="clip") * inside)
        return key

    knowing = [joined(template.strip()) for template in _KNOWING.split(",")]
    guessing = [joined(template.strip()) for template in _GUESSING.split(",")]
    guessing += _of_long_forms(sentences, starts, aspects)
    guessing += _elsewhere(sentences, owner, aspects)
    hashes = np.column_stack([*knowing, *guessing, table[words, len(_ASPECTS) :]])
    present = hashes != 0
    keys, columns = np.unique(hashes[present], return_inverse=True)
    pointers = np.concatenate([[0], np.cumsum(present.sum(axis=1))])
    matrix = csr_array((np.ones(len(columns), np.float32), columns, pointers), shape=(len(words), len(keys)))
    known = np.zeros(len(keys), bool)
    known[columns[pointers[:-1, None] + np.arange(len(knowing))]] = True
    return Features(matrix, keys, known, starts, np.unique(aspects["stem"], return_inverse=True)[1])


def _of_long_forms(sentences: Sequence[Sentence], starts: Indexes, aspects: dict[str, Hashes]) -> Iterator[Hashes]:
    """A short form, wherever it is used, has features of the first and last words that it stands for."""
    firsts, lasts = np.full((2, starts[-1]), -1)
    texts = [[word.text for word in sentence.words] for sentence in sentences]
    for number, long, short in definitions(sentences):
        wanted = texts[number][short.start : short.stop]
        for other in near(sentences, number):
            for at, text in enumerate(texts[other]):
                if text == wanted[0] and texts[other][at : at + len(short)] == wanted:
                    rows = slice(starts[other] + at, starts[other] + at + len(short))
                    firsts[rows], lasts[rows] = starts[number] + long[0], starts[number] + long[-1]
    for end, rows_of in (("first", firsts), ("last", lasts)):
        for name in _OF_LONG_FORM:
            yield _mixed(aspects[name][rows_of], np.uint64(_hash(f"{end} {name}"))) * (rows_of >= 0)


def _elsewhere(sentences: Sequence[Sentence], owner: Indexes, aspects: dict[str, Hashes]) -> Iterator[Hashes]:
    """A rare word has the neighbors that it has at its next and its last use nearby: "HeLa", after "HeLa cells"."""
    documents = np.unique([sentence.document for sentence in sentences], return_inverse=True)[1][owner]
    order = np.lexsort((aspects["text"], documents))
    rare = np.array([not w.text.islower() and len(w.text) > 1 and w.rarity < "3" for s in sentences for w in s.words])
    for step in (-2, -1, 1, 2):
        other = np.empty_like(order)
        other[order] = np.roll(order, step)
        same = (aspects["text"][other] == aspects["text"]) & (documents[other] == documents)
        same &= (abs(owner[other] - owner) <= NEAR) & (rare > 0)
        for distance in (-1, 1):
            beside = aspects["stem"].take(other + distance, mode="clip")
            yield _mixed(beside, np.uint64(_hash(f"elsewhere {distance}"))) * same


@lru_cache(1 << 16)
def _aspects(word: Word) -> list[int]:
    letters = f"<{word.text.lower()}>"
    grams = [_hash(letters[at : at + 4]) for at in range(len(letters) - 3)][-_GRAMS:] if len(letters) > 5 else []
    return [*(_hash(aspect(word)) for aspect in _ASPECTS.values()), *grams, *[0] * (_GRAMS - len(grams))]


@lru_cache(1 << 16)
def _hash(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=8).digest())


def _mixed(key: Hashes, other: Hashes | np.uint64) -> Hashes:
    key = key * _MIX + other
    return key ^ (key >> np.uint64(29)) | np.uint64(1)
