"""The cue lists: function words, assertion cues, qualifiers and headings."""

from collections.abc import Iterator
from typing import NamedTuple

from kg.errors import KnowledgeError
from kg.knowledge import tags
from kg.knowledge.tables import listed, read_table, shipped_tables
from kg.model import Section


class Cue(NamedTuple):
    phrase: str
    tag: str
    value: str | None


def load_cues() -> Iterator[Cue]:
    for table in shipped_tables("cues"):
        for place, row in read_table(table, "tag", ("tag", "value", "phrases")):
            tag = tags.BY_NAME.get(row["tag"].upper(), "")
            if len(tag) != 1:
                raise KnowledgeError(f"{place}: unknown tag {row['tag']!r}")
            if tag == tags.HEADING and row.get("value") not in list(Section):
                raise KnowledgeError(f"{place}: a heading's value must be one of {', '.join(Section)}")
            yield from (Cue(phrase, tag, row.get("value")) for phrase in listed(row.get("phrases")))
