"""A text as the grammar sees it: terms and other words in a row, each with a tag and its place."""

from dataclasses import dataclass

from kg.knowledge.lexicon import Entry
from kg.model import Span

PADDING = 3  # items at each end that stand for nothing, so that any rule may look at an item's neighbors


@dataclass(frozen=True, slots=True)
class Passage:
    """Parallel sequences, an element an item. Later stages name a stretch by its first item and the one after it."""

    text: str
    tags: str
    gaps: str  # what stands before each item
    entries: list[Entry]
    starts: list[int]
    ends: list[int]
    flattened: bool  # its line breaks have become full stops

    def span(self, first: int, stop: int) -> Span:
        return Span(self.starts[first], self.ends[stop - 1])

    def quote(self, first: int, stop: int) -> str:
        return self.text[self.starts[first] : self.ends[stop - 1]]

    def first_value(self, tag: str, first: int, stop: int) -> str | None:
        at = self.tags.find(tag, first, stop)
        return self.entries[at].value if at >= 0 else None
