"""Mending what OCR and typing did to single words."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cache

from spellchecker import SpellChecker

# Characters that OCR takes for each other share a shape.
_SHAPES = str.maketrans(
    {**dict.fromkeys("l1tfj", "i"), **dict.fromkeys("0ac", "o"), "e": "o", "5": "s", "3": "s", "u": "o"}
)
_MARKER_SHAPES = str.maketrans("lio", "110")
_SHORTEST = 4  # a shorter word is too near to too many others
_SHORTEST_FOR_ANY_SLIP = 7
_LONGEST = 40
_SHORT_WORDS = {"is", "are", "no", "not", "of", "the", "and", "for", "was", "to", "by", "two", "one"}


@cache
def _english() -> Collection[str]:
    return SpellChecker().word_frequency.dictionary


def _shape(word: str) -> str:
    return word.replace("rn", "m").translate(_SHAPES)


def _without_one(word: str) -> list[str]:
    return [word[:at] + word[at + 1 :] for at in range(1, len(word))]


class Speller:
    """Finds the one known word that an unknown one is a damaged form of, by hashing alone."""

    def __init__(self, words: Iterable[str], markers: Iterable[str]) -> None:
        self.words = frozenset(words)
        self._english = _english()
        longer = [word for word in self.words if len(word) >= _SHORTEST]
        self._parts = {*_SHORT_WORDS, *longer, *(word + "s" for word in longer)}
        self._forward = sorted(self.words)
        self._backward = sorted(word[::-1] for word in self.words)
        self._markers = {key.translate(_MARKER_SHAPES): key for key in markers if len(key) > 3}
        self._by_shape: dict[str, list[str]] = defaultdict(list)
        self._by_slip: dict[str, str | None] = {}
        for word in self._forward:
            if len(word) >= _SHORTEST:
                self._by_shape[_shape(word)].append(word)
            if len(word) >= _SHORTEST_FOR_ANY_SLIP:
                for slip in {word, word[1:], *_without_one(word)}:
                    self._by_slip[slip] = None if slip in self._by_slip else word

    def knows(self, word: str) -> bool:
        return word in self.words or word in self._english

    def mend(self, word: str, as_written: str) -> str | None:
        """An English word is never damage: "relative" is not "reactive"."""
        if not word.isalpha() and (marker := self._markers.get(word.translate(_MARKER_SHAPES))):
            return marker
        if not _SHORTEST <= len(word) <= _LONGEST or as_written in self._english or word in self._english:
            return None
        allowed = 1 + len(word) // 8
        alike = [known for known in self._by_shape.get(_shape(word), ()) if _differences(word, known) <= allowed]
        if not alike and len(word) >= _SHORTEST_FOR_ANY_SLIP - 1:
            slips = (word, word[1:], *_without_one(word)) if word[0] != "a" else (word, *_without_one(word))
            alike = list({known for slip in slips if (known := self._by_slip.get(slip))})
        return alike[0] if len(alike) == 1 and alike[0] != word + "l" else None  # the noun of "mesangial" is no slip

    def split(self, word: str) -> int:
        """The length of the second of two known words that have run together, or 0."""
        if _SHORTEST_FOR_ANY_SLIP - 2 <= len(word) <= _LONGEST and word not in self._english:
            parts = self._parts
            for cut in range(len(word) - 2, 1, -1):
                if word[:cut] in parts and word[cut:] in parts and max(cut, len(word) - cut) > 2:
                    return len(word) - cut
        return 0

    def is_fragment(self, piece: str) -> bool:
        """Whether a known word begins or ends with this."""
        return _begins(self._forward, piece) or _begins(self._backward, piece[::-1])


def _differences(word: str, known: str) -> int:
    return sum(a != b for a, b in zip(word.replace("rn", "m"), known.replace("rn", "m"), strict=True))


def _begins(ordered: list[str], piece: str) -> bool:
    at = bisect_right(ordered, piece)
    return at < len(ordered) and ordered[at].startswith(piece)
