"""The cue lists: function words, assertion cues, qualifiers, headings, and the senses of ambiguous words."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kg.errors import KnowledgeError
from kg.knowledge import tags
from kg.knowledge.spelling import word_key, word_keys
from kg.knowledge.tables import listed, read_table, shipped_tables
from kg.model import Section


class Cue(NamedTuple):
    phrase: str
    tag: str
    value: str | None


def load_cues() -> Iterator[Cue]:
    for table in shipped_tables("cues"):
        for place, row in read_table(table, "tag", ("tag", "value", "phrases")):
            tag = _tag(place, row)
            if tag == tags.HEADING and row.get("value") not in list(Section):
                raise KnowledgeError(f"{place}: a heading's value must be one of {', '.join(Section)}")
            yield from (Cue(phrase, tag, row.get("value")) for phrase in listed(row.get("phrases")))


class Sense(NamedTuple):
    """What a word is where these tags stand before it and after it."""

    before: re.Pattern[str]
    after: re.Pattern[str]
    tag: str
    value: str


def load_senses() -> dict[tuple[str, ...], list[Sense]]:
    """By the keys of a word or a cue's phrase. The first sense that fits counts."""
    senses: dict[tuple[str, ...], list[Sense]] = {}
    for table in shipped_tables("senses"):
        for place, row in read_table(table, "words", ("words", "before", "after", "tag", "value")):
            try:
                before, after = tags.pattern(f"(?:{row.get('before', '')})$"), tags.pattern(row.get("after", ""))
            except (KeyError, re.error) as error:
                raise KnowledgeError(f"{place}: not a pattern of tags: {error}") from error
            for word in listed(row["words"]):
                keys = (word_key(word),) if word.isalnum() else tuple(word_keys(word)) or (word,)  # "C3" is one item
                senses.setdefault(keys, []).append(Sense(before, after, _tag(place, row), row.get("value", "")))
    return senses


def _tag(place: str, row: dict[str, str]) -> str:
    tag = tags.BY_NAME.get(row.get("tag", "").upper(), "")
    if len(tag) != 1:
        raise KnowledgeError(f"{place}: unknown tag {row.get('tag')!r}")
    return tag
