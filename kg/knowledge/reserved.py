"""The concepts that the reader's own rules name by their labels, and which therefore keep them."""

import re
from functools import cache
from importlib.resources import files

from kg.knowledge import tags as T
from kg.knowledge.cues import load_cues, load_senses
from kg.knowledge.ontology import load_ontology

_PACKAGES = ("knowledge", "text", "terms", "triples", "findings", "case", "cohorts", "exports", "graph")
_COMMENTARY = re.compile(r'""".*?"""|(?<=\s)# [^\n]*', re.DOTALL)


@cache
def reserved_labels() -> frozenset[str]:
    """Taken from the source, so that no list can fall behind the rules. Most of these strings are no labels at all."""
    sources = (file for name in _PACKAGES for file in files(f"kg.{name}").iterdir() if file.name.endswith(".py"))
    code = _COMMENTARY.sub("", "".join(file.read_text(encoding="utf-8") for file in sources))
    return frozenset(
        (
            *re.findall(r'(?<=")[^"\n]+(?=")', code),
            *(cue.value or "" for cue in load_cues() if cue.tag == T.TRAIT),
            *(sense.value for senses in load_senses().values() for sense in senses),
            *load_ontology().by_method,
        )
    )
