"""The whole flow from a text to its masked twin."""

import re
from collections.abc import Iterable

from kg.knowledge.vocabulary import Vocabulary

MASK = "█"

_IDENTIFIER = re.compile(
    r"(?i:\b(?:patient|name|mrn|dob|address|phone|accession|signed by) ?[:#]|\bDr\.) *(.+)|(\S+@\S+|\S*\d{5}\S*)"
)


class Masker:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary

    def mask(self, text: str, known: Iterable[str] = ()) -> str:
        """`known` are identifiers that came with the report, such as its patient's number."""
        for each in known:
            text = text.replace(each, MASK * len(each))
        return _IDENTIFIER.sub(lambda found: found[0].replace(part := found[1] or found[2], MASK * len(part)), text)
