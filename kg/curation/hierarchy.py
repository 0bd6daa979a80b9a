"""One level of the vocabulary's hierarchy, with how many reports each concept is found in."""

from collections import Counter
from typing import Any

import orjson

from kg.archive import Database
from kg.cohorts.suggestions import near_terms
from kg.errors import EditError
from kg.graph.results import MARKER_EDGES
from kg.knowledge.reserved import reserved_labels
from kg.knowledge.spelling import spelling_key
from kg.knowledge.vocabulary import Concept, Vocabulary

_FOUND = orjson.dumps(["present", *(edges[0] for edges in MARKER_EDGES.values())]).decode()
_SHOWN = ("label", "name", "kind", "parents", "synonyms", "codes", "behavior", "site")
_COUNTS = """SELECT results.value, count(DISTINCT report) FROM results CROSS JOIN scopes ON number = scope
    WHERE edge IN (SELECT value FROM json_each(?)) AND results.value IN (SELECT value FROM json_each(?))
    GROUP BY results.value"""


def browse(database: Database, vocabulary: Vocabulary, spelling: str | None) -> dict[str, Any]:
    """A concept with its narrower terms, or the roots. A report counts where the term or a narrower one is present."""
    concept = vocabulary.find(spelling) if spelling else None
    if spelling and not concept:
        near = " or ".join(f"“{label}”" for label in near_terms(spelling, vocabulary))
        raise EditError("the vocabulary has no such term" + f"; did you mean {near}?" * bool(near))
    every = vocabulary.concepts.values()
    children = [each for each in every if (concept.label in each.parents if concept else not each.parents)]
    labels = [each.label for each in (*children, concept) if each]
    counts = Counter(dict(database.rows(_COUNTS, _FOUND, orjson.dumps(labels).decode())))
    below = Counter(parent for each in every for parent in each.parents)

    def is_own(each: Concept) -> bool:
        return spelling_key(each.label) in vocabulary.practice

    lines = [
        {"label": each.label, "reports": counts[each.label], "children": below[each.label], "own": is_own(each)}
        for each in sorted(children, key=lambda each: (-counts[each.label], each.label.lower()))
    ]
    if not concept:
        return {"concept": None, "children": lines}
    path = [concept.label]
    while parents := vocabulary.concepts[path[0]].parents:
        path.insert(0, parents[0])
    shown = {name: getattr(concept, name) for name in _SHOWN}
    more = {"reports": counts[concept.label], "own": is_own(concept), "reserved": concept.label in reserved_labels()}
    return {"concept": shown | {"path": path[:-1]} | more, "children": lines}


def matching_terms(vocabulary: Vocabulary, typed: str, most: int = 12) -> list[dict[str, str | None]]:
    """For a curator who is typing a term: those with a spelling that holds it, the plainest first."""
    key, letters = spelling_key(typed[:200]), typed.strip().lower()  # the key takes a last "i" or "s" for a plural
    ranked = sorted(
        (own != key, not own.startswith(key), spelling != label, len(spelling), label, spelling)
        for own, (spelling, label) in (vocabulary.spellings.items() if key[1:] else ())
        if key in own or letters in spelling.lower()
    )
    best: dict[str, str] = {}
    for *_, label, spelling in ranked:
        best.setdefault(label, spelling)
    return [
        {"label": label, "kind": vocabulary.concepts[label].kind, "spelling": None if spelling == label else spelling}
        for label, spelling in list(best.items())[:most]
    ]
