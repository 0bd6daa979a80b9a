"""What is known of a sentence before anyone has marked it: the vocabulary's matches, and names by their cues."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from kg.knowledge.knowledge import Knowledge
from kg.knowledge.spelling import word_key
from kg.knowledge.tables import listed, read_table, shipped_tables
from kg.masking.addresses import find_addresses
from kg.masking.names import find_names
from kg.masking.words import Tagger
from kg.recogniser.sentences import Entity, Sentence, Word

_MODIFIERS = 5  # words before a head, at most
_COLUMNS = ("category", "heads")
CONTENT = ("WORD", "CODE", "QUALIFIER", "PLAIN", "LETTER")  # the reader's tags for words that are no terms or cues


class Seeder:
    def __init__(self, knowledge: Knowledge, tagger: Callable[[], Tagger]) -> None:
        self._concepts, self._tagger = knowledge.vocabulary.concepts, tagger
        rows = (row for table in shipped_tables("recogniser") for _, row in read_table(table, "category", _COLUMNS))
        self._heads = {word_key(head): row["category"] for row in rows for head in listed(row["heads"])}

    def entities(self, text: str, sentences: Sequence[Sentence]) -> Iterator[list[Entity]]:
        """For each of these sentences of the text."""
        names = [(*span, "location") for span in find_addresses(text)]
        names += ((*span, "person") for span in find_names(text, self._tagger()))
        for sentence in sentences:
            start, end = sentence.spans[0][0], sentence.spans[-1][1]
            named = [sentence.entity(*name) for name in names if name[0] < end and start < name[1]]
            yield _apart([*self._headed(sentence), *named, *self.terms(sentence)])

    def terms(self, sentence: Sentence) -> list[Entity]:
        return _apart(term._replace(category=self._concepts[term.category].kind) for term in sentence.terms)

    def _headed(self, sentence: Sentence) -> Iterator[Entity]:
        """Such as "Mercy General Hospital" and "germinal center B-cell phenotype"."""
        words = sentence.words
        for head in reversed(range(1, len(words))):
            if category := self._heads.get(word_key(words[head].text)):
                first = head
                while first > max(0, head - _MODIFIERS) and _modifies(words[first - 1], category):
                    first -= 1
                if first < head and words[first].text != "-":
                    yield Entity(first, head + 1, category)


def unexplained(sentence: Sentence, entities: Iterable[Entity]) -> list[int]:
    """The words that may be entities for all that the seeds know: neither the reader nor a dictionary has them."""
    taken = {at for entity in entities for at in range(entity.first, entity.stop)}
    return [
        at
        for at, word in enumerate(sentence.words)
        if at not in taken and word.tag in ("WORD", "CODE") and word.rarity < "3" and len(word.text) > 3
    ]


def _modifies(word: Word, category: str) -> bool:
    if category == "organization":
        return word.text[0].isupper() and word.tag in CONTENT
    return bool(word.term) or word.text == "-" or (word.tag in CONTENT and word.text != "a")


def _apart(entities: Iterable[Entity]) -> list[Entity]:
    """Of those that overlap, the first."""
    kept: list[Entity] = []
    for entity in entities:
        if entity.first < entity.stop and all(entity.stop <= e.first or e.stop <= entity.first for e in kept):
            kept.append(entity)
    return sorted(kept)
