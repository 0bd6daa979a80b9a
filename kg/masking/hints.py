"""A pattern that is tried at every character is slow, so it runs only near something that any match must have."""

import re
from collections.abc import Iterable, Iterator
from string import ascii_letters, ascii_lowercase

_REACH = 250  # characters on each side of a hint; more than any match has
_OTHERS = bytes(code for code in range(256) if chr(code) not in ascii_letters)
_FOLDED = bytes.maketrans(ascii_letters.encode() + _OTHERS, ascii_lowercase.encode() * 2 + b" " * len(_OTHERS))


class Hinted:
    def __init__(self, pattern: str, flags: int = re.VERBOSE, *, words: str = "", shape: str = "") -> None:
        """`words` are whole, in any case, with | between them. `shape` is a pattern, best one that opens with a set."""
        self._pattern = re.compile(pattern, flags)
        self._words = frozenset(word.strip().lower().encode() for word in words.split("|") if word)
        self._shape = re.compile(shape) if shape else None

    def finditer(self, text: str) -> Iterator[re.Match[str]]:
        hints = [found.start() for found in self._shape.finditer(text)] if self._shape else []
        if self._words:
            folded = f" {text} ".encode("ascii", "replace").translate(_FOLDED)  # a byte for each character
            for word in self._words.intersection(folded.split()):
                hints += (found.start() for found in re.finditer(b" %b(?= )" % word, folded))
        for start, end in _stretches(sorted(hints)):
            yield from self._pattern.finditer(text, start, end)


def _stretches(hints: Iterable[int]) -> list[list[int]]:
    stretches: list[list[int]] = []
    for at in hints:
        if stretches and at - _REACH <= stretches[-1][1]:
            stretches[-1][1] = at + _REACH
        else:
            stretches.append([max(0, at - _REACH), at + _REACH])
    return stretches
