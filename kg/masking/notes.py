"""Ids in what people type beside reports. An id may have any form, so each phrase is looked up instead of judged."""

import re
from collections import defaultdict
from collections.abc import Mapping

_Span = tuple[int, int]
_WORD = re.compile(r"[^\W_]+")
_LONGEST = 8  # runs of letters and digits in one id


def phrases_of(text: str) -> dict[str, list[_Span]]:
    """Each stretch of whole words, as typed and in both cases, with its places. A short number is only a number."""
    words = list(_WORD.finditer(text))
    phrases = defaultdict(list)
    for at, first in enumerate(words):
        for last in words[at : at + _LONGEST]:
            phrase = text[first.start() : last.end()]
            for spelling in {phrase, phrase.upper(), phrase.lower()} if phrase[3:] or not phrase.isdecimal() else ():
                phrases[spelling].append((first.start(), last.end()))
    return phrases


def replaced(text: str, others: Mapping[_Span, str]) -> str:
    """Of spans that overlap, the first and longest counts."""
    pieces: list[str] = []
    done = 0
    for start, end in sorted(others, key=lambda span: (span[0], -span[1])):
        if start >= done:
            pieces += text[done:start], others[start, end]
            done = end
    return "".join(pieces) + text[done:]
