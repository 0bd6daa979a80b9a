"""The whole flow from a text to its masked twin."""

import re
from collections.abc import Iterable, Iterator, Sequence

from kg.knowledge.knowledge import Knowledge
from kg.masking import MASK
from kg.masking.addresses import find_addresses
from kg.masking.dates import find_dates
from kg.masking.names import find_names
from kg.masking.numbers import find_contacts, find_numbers
from kg.masking.words import Tagger

_NO_BREAK = re.compile(r"[^\r\n]")


class Masker:
    def __init__(self, knowledge: Knowledge) -> None:
        """A word that the reader knows is a name only after a cue."""
        self.tagger = Tagger(knowledge)

    def mask(self, text: str, known: Sequence[str] = (), learned: Iterable[str] = ()) -> str:
        """`known` are identifiers that came with the report, such as its patient's number; `learned` are more names."""
        dates = list(find_dates(text))
        spans = [
            *((start, end) for start, end, of_birth in dates if of_birth),
            *find_numbers(text, {date[0] for date in dates}, self.tagger.is_term),
            *find_contacts(text),
            *find_addresses(text),
        ]
        numbers = {text[start:end] for start, end in spans} | {each for each in known if each.lower() in text.lower()}
        # Names come last, because one that stands beside a masked number needs no other cue.
        partly = _hide(text, [*spans, *_repeats(text, numbers)])
        return _hide(partly, [*find_names(partly, self.tagger, known), *_occurrences(text, learned)])


def _repeats(text: str, numbers: Iterable[str]) -> Iterator[tuple[int, int]]:
    """A number that is an identifier in one place is one everywhere. A short one would also be a count or a marker."""
    wanted = {number.lower() for number in numbers if len(number) >= 5 and not number.isalpha()}
    for found in re.finditer(r"\w+(?:[-/.]\w+)*", text) if wanted else ():
        if found[0].lower() in wanted:
            yield found.span()


def _occurrences(text: str, names: Iterable[str]) -> Iterator[tuple[int, int]]:
    for name in names:
        words = r"\s+".join(map(re.escape, name.split()))
        yield from (found.span() for found in re.finditer(rf"(?i)(?<![^\W_]){words}(?![^\W_])", text))


def _hide(text: str, spans: Iterable[tuple[int, int]]) -> str:
    pieces: list[str] = []
    done = 0
    for start, end in sorted(spans):
        if end > done:
            start = max(start, done)
            pieces += text[done:start], _NO_BREAK.sub(MASK, text[start:end])
            done = end
    return "".join(pieces) + text[done:]
