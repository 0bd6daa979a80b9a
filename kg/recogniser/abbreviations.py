"""Short forms that a document defines, as in "classical Hodgkin lymphoma (CHL)"."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kg.recogniser.sentences import Sentence

NEAR = 15  # sentences; what lies further away in a document is taken to be about something else


class Definition(NamedTuple):
    sentence: int
    long: range  # words
    short: range


def definitions(sentences: Sequence[Sentence]) -> Iterator[Definition]:
    for number, sentence in enumerate(sentences):
        words = [word.text for word in sentence.words]
        for opening in (at for at, word in enumerate(words) if word == "("):
            inside = words[opening + 1 : opening + 6]
            length = next((at for at, word in enumerate(inside) if word in (")", ";", ",")), 0)
            short = "".join(inside[:length])
            if 2 <= len(short) <= 10 and not short.islower() and short[0].isalpha():
                if (first := _long_form(words[:opening], short)) is not None:
                    yield Definition(number, range(first, opening), range(opening + 1, opening + 1 + length))


def _long_form(before: list[str], short: str) -> int | None:
    """Where the fewest words begin that have the letters in order and open with the first (Schwartz and Hearst)."""
    head, *others = (letter for letter in short.lower() if letter.isalnum())
    starts = range(len(before) - 1, max(-1, len(before) - len(short) - 6), -1)
    for first in starts:
        letters = iter("".join(before[first:]).lower())
        if next(letters) == head and all(letter in letters for letter in others):
            return first
    # The letters may be in another order: myotonic dystrophy (DM).
    initials = [word[0].lower() for word in before[-len(short) :]]
    return len(before) - len(short) if sorted(initials) == sorted(short.lower()) else None


def near(sentences: Sequence[Sentence], number: int) -> list[int]:
    around = range(max(0, number - NEAR), min(len(sentences), number + NEAR + 1))
    return [other for other in around if sentences[other].document == sentences[number].document]
